package dev.screed.columnar.parquet.read;

import dev.screed.columnar.parquet.PageSummary;
import dev.screed.columnar.parquet.PortableFooter;
import dev.screed.serde.Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Takes the summaries of a chunk's pages from its file's indexes, where those say all, exactly.
 *
 * @param entries the number of values and nulls in each page
 */
record PageIndex(
    ColumnDescriptor column,
    ColumnChunk footer,
    List<Integer> entries,
    PrimitiveType type,
    ColumnIndex columnIndex,
    OffsetIndex offsetIndex) {
  /** One summary for each page, or none if the pages must be decoded to get them. */
  List<PageSummary> summaries(ColumnOrder order, long rows) {
    if (!isUsable(order)) {
      return List.of();
    }
    List<PageSummary> summaries = new ArrayList<>();
    for (int page = 0, pages = entries.size(); page < pages; page++) {
      long end = page + 1 < pages ? offsetIndex.page_locations.get(page + 1).first_row_index : rows;
      long pageRows = end - offsetIndex.page_locations.get(page).first_row_index;
      int stored = entries.get(page);
      long nulls = columnIndex.null_counts.get(page);
      boolean plausible =
          (column.getMaxRepetitionLevel() == 0
                  ? pageRows == stored
                  : pageRows > 0 && pageRows <= stored)
              && nulls >= 0
              && columnIndex.null_pages.get(page) == (nulls == stored);
      if (!plausible) {
        return List.of();
      }
      summaries.add(new PageSummary((int) pageRows, statistics(page), sizes(page)));
    }
    return addsUp(summaries) ? summaries : List.of();
  }

  private org.apache.parquet.format.Statistics whole() {
    return footer.meta_data.statistics;
  }

  private boolean isUsable(ColumnOrder order) {
    int pages = entries.size();
    boolean ordered =
        Statistics.createStats(type).isNanCountSet()
            ? columnIndex.getNan_countsSize() == pages
                && (order.isSetIEEE_754_TOTAL_ORDER()
                    || (order.isSetTYPE_ORDER() && hasExactFloats()))
            : order.isSetTYPE_ORDER();
    return ordered
        && whole() != null
        && whole().isSetMin_value()
        && whole().isSetMax_value()
        && (whole().is_min_value_exact || !whole().isSetIs_min_value_exact())
        && (whole().is_max_value_exact || !whole().isSetIs_max_value_exact())
        && IntStream.of(
                offsetIndex.getPage_locationsSize(),
                columnIndex.getNull_pagesSize(),
                columnIndex.getNull_countsSize(),
                columnIndex.getMin_valuesSize(),
                columnIndex.getMax_valuesSize())
            .allMatch(size -> size == pages);
  }

  /** Under the type-defined order, bounds say nothing of NaN and blur the two zeros. */
  private boolean hasExactFloats() {
    return columnIndex.nan_counts.stream().allMatch(count -> count == 0)
        && Stream.concat(columnIndex.min_values.stream(), columnIndex.max_values.stream())
            .filter(ByteBuffer::hasRemaining)
            .noneMatch(bound -> PortableFooter.isZero(Bytes.copyOf(bound).toArray()));
  }

  /**
   * An index may hold shortened bounds. Held to the chunk's exact ones, they sum to those again.
   */
  private Statistics<?> statistics(int page) {
    Statistics.Builder builder =
        Statistics.getBuilderForReading(type).withNumNulls(columnIndex.null_counts.get(page));
    if (columnIndex.isSetNan_counts()) {
      builder.withNanCount(columnIndex.nan_counts.get(page));
    }
    if (!columnIndex.null_pages.get(page)) {
      builder
          .withMin(within(columnIndex.min_values.get(page)))
          .withMax(within(columnIndex.max_values.get(page)));
    }
    return builder.build();
  }

  private byte[] within(ByteBuffer bound) {
    byte[] bytes = Bytes.copyOf(bound).toArray();
    if (type.getPrimitiveTypeName().javaType != Binary.class) {
      return bytes;
    }
    Comparator<Binary> order = type.comparator();
    Binary value = Binary.fromConstantByteArray(bytes);
    if (order.compare(value, Binary.fromConstantByteArray(whole().getMin_value())) < 0) {
      return whole().getMin_value();
    }
    return order.compare(value, Binary.fromConstantByteArray(whole().getMax_value())) > 0
        ? whole().getMax_value()
        : bytes;
  }

  /** The index and the footer were written separately, so each is a check on the other. */
  private boolean addsUp(List<PageSummary> summaries) {
    Statistics<?> total = Statistics.createStats(type);
    summaries.forEach(summary -> total.mergeStatistics(summary.statistics()));
    return total.hasNonNullValue()
        && total.getNumNulls() == whole().null_count
        && Arrays.equals(total.getMinBytes(), whole().getMin_value())
        && Arrays.equals(total.getMaxBytes(), whole().getMax_value());
  }

  private @Nullable SizeStatistics sizes(int page) {
    int pages = entries.size();
    int repetitionBins = PageSummary.repetitionBins(column.getMaxRepetitionLevel());
    int definitionBins = PageSummary.definitionBins(column.getMaxDefinitionLevel());
    boolean variable = type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY;
    if ((variable && offsetIndex.getUnencoded_byte_array_data_bytesSize() != pages)
        || (repetitionBins > 0
            && columnIndex.getRepetition_level_histogramsSize() != pages * repetitionBins)
        || (definitionBins > 0
            && columnIndex.getDefinition_level_histogramsSize() != pages * definitionBins)) {
      return null;
    }
    return new SizeStatistics(
        type,
        variable ? offsetIndex.unencoded_byte_array_data_bytes.get(page) : 0,
        bins(columnIndex.repetition_level_histograms, page, repetitionBins),
        bins(columnIndex.definition_level_histograms, page, definitionBins));
  }

  private static List<Long> bins(List<Long> histograms, int page, int bins) {
    return bins == 0
        ? new ArrayList<>()
        : new ArrayList<>(histograms.subList(page * bins, (page + 1) * bins));
  }
}

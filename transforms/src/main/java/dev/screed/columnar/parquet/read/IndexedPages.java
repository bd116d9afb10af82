package dev.screed.columnar.parquet.read;

import dev.screed.columnar.parquet.PageSummary;
import dev.screed.columnar.parquet.StoredPage;
import dev.screed.memory.ByteSink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;

/** What a flat chunk's indexes say of its pages, so that they can be copied without decoding. */
final class IndexedPages {
  private IndexedPages() {}

  /**
   * By its first row, the summary of each page between two of the chunk's rows. Bounds of strings
   * may have been shortened, which shows only in the least and the greatest of them. So those pages
   * are left out, for the caller to decode.
   */
  static Map<Long, PageSummary> between(
      long from,
      long until,
      ParquetFooter footer,
      RowGroup group,
      int leaf,
      ColumnDescriptor stored,
      PrimitiveType outputType) {
    ColumnChunk chunk = group.columns.get(leaf);
    List<PageLocation> pages =
        stored.getMaxRepetitionLevel() == 0 ? footer.pageLocations(chunk) : List.of();
    List<Integer> rows = new ArrayList<>();
    for (int page = 0; page < pages.size(); page++) {
      long end = page + 1 < pages.size() ? pages.get(page + 1).first_row_index : group.num_rows;
      rows.add((int) (end - pages.get(page).first_row_index));
    }
    List<PageSummary> summaries =
        pages.isEmpty()
            ? List.of()
            : footer.summaries(stored, chunk, rows, leaf, group.num_rows, outputType);
    Map<Long, PageSummary> inside = new HashMap<>();
    Statistics<?> total = Statistics.createStats(outputType);
    for (int page = 0; page < summaries.size(); page++) {
      long first = pages.get(page).first_row_index;
      if (first >= from && first + rows.get(page) <= until) {
        inside.put(first, summaries.get(page));
        total.mergeStatistics(summaries.get(page).statistics());
      }
    }
    if (outputType.getPrimitiveTypeName().javaType == Binary.class) {
      inside.values().removeIf(page -> sharesABound(page.statistics(), total));
    }
    return inside;
  }

  /**
   * Whether a page is known to be sound: it has a checksum, and its header, which that does not
   * cover, says exactly what the indexes imply. They imply a size only for plain values with no
   * null.
   */
  static boolean vouchFor(StoredPage page, PageSummary summary, ColumnDescriptor column) {
    SizeStatistics sizes = summary.sizes();
    if (!page.header().isSetCrc()
        || page.isV2()
        || sizes == null
        || page.entries() != summary.rows()) {
      return false;
    }
    long rows = summary.rows();
    long values =
        switch (column.getPrimitiveType().getPrimitiveTypeName()) {
          case BOOLEAN -> (rows + 7) / Byte.SIZE;
          case INT32, FLOAT -> rows * Integer.BYTES;
          case INT64, DOUBLE -> rows * Long.BYTES;
          case INT96 -> rows * (Long.BYTES + Integer.BYTES);
          case FIXED_LEN_BYTE_ARRAY -> rows * column.getPrimitiveType().getTypeLength();
          case BINARY -> rows * Integer.BYTES + sizes.getUnencodedByteArrayDataBytes().orElse(0L);
        };
    // The levels are a length, and one run: its count and its level.
    ByteSink count = new ByteSink();
    count.writeVarInt(summary.rows() << 1);
    long levels = column.getMaxDefinitionLevel() == 0 ? 0 : Integer.BYTES + count.size() + 1;
    return summary.statistics().getNumNulls() == 0
        && page.header().uncompressed_page_size == levels + values;
  }

  private static boolean sharesABound(Statistics<?> page, Statistics<?> total) {
    return Arrays.equals(page.getMinBytes(), total.getMinBytes())
        || Arrays.equals(page.getMaxBytes(), total.getMaxBytes());
  }
}

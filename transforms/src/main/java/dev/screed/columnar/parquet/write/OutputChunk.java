package dev.screed.columnar.parquet.write;

import dev.screed.columnar.parquet.PageBuffers;
import dev.screed.columnar.parquet.PageSummary;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.PortableFooter;
import dev.screed.columnar.parquet.StoredPage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.jspecify.annotations.Nullable;

/** The finished pages of one column of the row group that is being written. */
final class OutputChunk {
  /** A page's header, and its entries in the two indexes, before any long bounds. */
  private static final int PAGE_OVERHEAD = 60;

  private record Page(StoredPage stored, PageSummary summary) {}

  private final List<Page> pages = new ArrayList<>();
  private final ColumnDescriptor column;
  private final ParquetLayout layout;
  private final PageBuffers buffers;
  private final Statistics<?> total;
  private long bytes;
  private long entries;

  OutputChunk(ColumnDescriptor column, ParquetLayout layout, PageBuffers buffers) {
    this.buffers = buffers;
    this.column = column;
    this.layout = layout;
    this.total = Statistics.createStats(column.getPrimitiveType());
  }

  boolean isEmpty() {
    return pages.isEmpty();
  }

  long bytes() {
    return bytes;
  }

  /** Keeps a copy of the page's bytes. */
  void add(StoredPage page, PageSummary summary) {
    total.mergeStatistics(summary.statistics());
    Statistics<?> bounds =
        PageBounds.shortened(
            summary.statistics(), layout.properties().getColumnIndexTruncateLength());
    pages.add(
        new Page(buffers.keep(page), new PageSummary(summary.rows(), bounds, summary.sizes())));
    bytes += page.length() + PAGE_OVERHEAD;
    entries += page.entries();
  }

  /** Hands the pages to parquet-java, which writes their headers and builds the indexes. */
  WrittenParquetFile.Column writeTo(
      ParquetFileWriter file,
      ColumnDescriptor as,
      @Nullable StoredPage dictionary,
      @Nullable BloomFilter bloom)
      throws IOException {
    file.startColumn(as, entries, layout.codecName());
    if (dictionary != null) {
      DictionaryPageHeader header = dictionary.header().dictionary_page_header;
      file.writeDictionaryPage(
          new DictionaryPage(
              dictionary.slice(0, dictionary.length()),
              dictionary.header().uncompressed_page_size,
              header.num_values,
              Encoding.valueOf(header.encoding.name())));
    }
    for (Page page : pages) {
      write(file, page.stored, page.summary.forColumn(as.getPrimitiveType()));
    }
    if (bloom != null) {
      file.addBloomFilterForPath(ColumnPath.get(as.getPath()), bloom);
    }
    file.endColumn();
    return new WrittenParquetFile.Column(entries, total.copy());
  }

  /** A page's bounds as the index of a floating-point column must have them. */
  private static Statistics<?> withWideZeros(Statistics<?> exact) {
    if (!exact.isNanCountSet() || !exact.hasNonNullValue()) {
      return exact;
    }
    return Statistics.getBuilderForReading(exact.type())
        .withNumNulls(exact.getNumNulls())
        .withNanCount(exact.getNanCount())
        .withMin(PortableFooter.asLowerBound(exact.getMinBytes()))
        .withMax(PortableFooter.asUpperBound(exact.getMaxBytes()))
        .build();
  }

  private void write(ParquetFileWriter file, StoredPage page, PageSummary summary)
      throws IOException {
    ParquetProperties properties = layout.properties();
    Statistics<?> statistics =
        properties.getStatisticsEnabled(column)
            ? withWideZeros(PageBounds.within(summary.statistics(), total))
            : Statistics.noopStats(column.getPrimitiveType());
    SizeStatistics sizes = properties.getSizeStatisticsEnabled(column) ? summary.sizes() : null;
    Encoding encoding = Encoding.valueOf(page.encoding().name());
    int uncompressed = page.header().uncompressed_page_size;
    if (!page.isV2()) {
      file.writeDataPage(
          page.entries(),
          uncompressed,
          page.slice(0, page.length()),
          statistics,
          summary.rows(),
          Encoding.RLE,
          Encoding.RLE,
          encoding,
          null,
          null,
          sizes);
      return;
    }
    DataPageHeaderV2 header = page.header().data_page_header_v2;
    int repetitions = header.repetition_levels_byte_length;
    int levels = repetitions + header.definition_levels_byte_length;
    file.writeDataPageV2(
        summary.rows(),
        Math.toIntExact(summary.statistics().getNumNulls()),
        page.entries(),
        page.slice(0, repetitions),
        page.slice(repetitions, levels - repetitions),
        encoding,
        page.slice(levels, page.length() - levels),
        header.is_compressed,
        uncompressed - levels,
        statistics,
        null,
        null,
        sizes);
  }
}

package dev.screed.columnar.parquet.read;

import dev.screed.columnar.parquet.StoredPage;
import dev.screed.columnar.parquet.ThriftStructs;
import dev.screed.config.InputLimits;
import dev.screed.error.FileDamage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one column of an input row group, with their checksums verified.
 *
 * @param pages the data pages that hold anything
 * @param matchesFooter whether the headers' sizes and encodings, which no checksum covers, agree
 *     with the footer. If not, only decoding can tell damage from a careless writer.
 */
public record InputChunk(
    ColumnDescriptor column,
    ColumnChunk footer,
    long rows,
    @Nullable StoredPage dictionary,
    List<StoredPage> pages,
    boolean matchesFooter) {
  public static long startOf(ColumnMetaData chunk) {
    // Some writers record a dictionary offset of zero for "none".
    boolean dictionaryFirst =
        chunk.dictionary_page_offset > 0 && chunk.dictionary_page_offset < chunk.data_page_offset;
    return dictionaryFirst ? chunk.dictionary_page_offset : chunk.data_page_offset;
  }

  /** Reads the page headers of a chunk that lies in {@code bytes} from {@code offset}. */
  public static InputChunk read(
      ColumnDescriptor column, ColumnChunk footer, long rows, byte[] bytes, int offset)
      throws IOException {
    ColumnMetaData chunk = footer.meta_data;
    FileDamage.check(
        column.getMaxRepetitionLevel() > 0 || chunk.num_values == rows,
        "a column and its row group differ in rows");
    int end = offset + (int) chunk.total_compressed_size;
    ByteArrayInputStream in = new ByteArrayInputStream(bytes, offset, end - offset);
    StoredPage dictionary = null;
    List<StoredPage> pages = new ArrayList<>();
    long expansion = 0;
    for (long left = chunk.num_values; left > 0; ) {
      PageHeader header = readHeader(in, chunk);
      StoredPage page = new StoredPage(header, bytes, end - in.available());
      FileDamage.check(in.skip(page.length()) == page.length(), "a page is longer than its column");
      verifyChecksum(page);
      expansion += (long) header.uncompressed_page_size - page.length();
      if (header.type == PageType.DICTIONARY_PAGE) {
        FileDamage.check(dictionary == null, "a dictionary is not valid");
        dictionary = page;
      } else if (header.type != PageType.INDEX_PAGE) {
        FileDamage.check(
            page.entries() >= 0 && page.entries() <= left,
            "a page has more values than its column");
        left -= page.entries();
        if (page.entries() > 0) {
          pages.add(page);
        }
      }
    }
    FileDamage.check(!pages.isEmpty(), "a column is empty");
    boolean matchesFooter =
        expansion == chunk.total_uncompressed_size - chunk.total_compressed_size
            && pages.stream().allMatch(page -> chunk.encodings.contains(page.encoding()));
    return new InputChunk(column, footer, rows, dictionary, pages, matchesFooter);
  }

  /** Reads a page's header, and checks all that can be told from it alone. */
  static PageHeader readHeader(ByteArrayInputStream in, ColumnMetaData chunk) {
    PageHeader header = ThriftStructs.read(new PageHeader(), in, "a page's header");
    FileDamage.check(header.compressed_page_size >= 0, "a page is longer than its column");
    FileDamage.check(
        header.uncompressed_page_size >= 0
            && header.uncompressed_page_size <= chunk.total_uncompressed_size,
        "a page has the wrong size");
    InputLimits.checkSize("a page", header.uncompressed_page_size, InputLimits.LARGEST_BLOCK);
    if (header.type == PageType.DICTIONARY_PAGE) {
      FileDamage.check(
          header.isSetDictionary_page_header() && header.dictionary_page_header.num_values >= 0,
          "a dictionary is not valid");
    } else if (header.type != PageType.INDEX_PAGE) {
      FileDamage.check(
          header.type == PageType.DATA_PAGE_V2
              ? header.isSetData_page_header_v2()
              : header.isSetData_page_header(),
          "a page's header is incomplete");
    }
    return header;
  }

  /**
   * Walks a chunk's pages for their checksums alone. Odd framing is left to the reader to judge.
   */
  public static void verifyChecksums(byte[] bytes, int offset, int length) {
    ByteArrayInputStream in = new ByteArrayInputStream(bytes, offset, length);
    while (in.available() > 0) {
      PageHeader header = ThriftStructs.read(new PageHeader(), in, "a page's header");
      StoredPage page = new StoredPage(header, bytes, offset + length - in.available());
      if (!header.isSetCrc() || in.skip(page.length()) != page.length()) {
        return;
      }
      verifyChecksum(page);
    }
  }

  public CompressionCodecName codec() {
    return CompressionCodecName.fromParquet(footer.meta_data.codec);
  }

  public boolean hasNoNulls() {
    org.apache.parquet.format.Statistics statistics = footer.meta_data.statistics;
    return statistics != null && statistics.isSetNull_count() && statistics.null_count == 0;
  }

  /** The format requires pages to start on a row only where there is an offset index. */
  public boolean promisesWholeRows() {
    return column.getMaxRepetitionLevel() == 0 || footer.isSetOffset_index_offset();
  }

  static void verifyChecksum(StoredPage page) {
    if (page.header().isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(page.bytes(), page.offset(), page.length());
      FileDamage.check((int) crc.getValue() == page.header().crc, "a page fails its checksum");
    }
  }
}

package dev.screed.columnar.parquet;

import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** A Parquet page as a file holds it: a header, and compressed bytes somewhere in an array. */
@SuppressWarnings("ArrayRecordComponent") // Pages are never compared.
public record StoredPage(PageHeader header, byte[] bytes, int offset) {
  public int length() {
    return header.compressed_page_size;
  }

  public boolean isV2() {
    return header.type == PageType.DATA_PAGE_V2;
  }

  /** The number of values and nulls of a data page. */
  public int entries() {
    return entriesOf(header);
  }

  public static int entriesOf(PageHeader header) {
    return header.type == PageType.DATA_PAGE_V2
        ? header.data_page_header_v2.num_values
        : header.data_page_header.num_values;
  }

  public Encoding encoding() {
    return isV2() ? header.data_page_header_v2.encoding : header.data_page_header.encoding;
  }

  public boolean usesDictionary() {
    return encoding() == Encoding.PLAIN_DICTIONARY || encoding() == Encoding.RLE_DICTIONARY;
  }

  /**
   * Whether a data page is known to be sound without decoding it: it has a checksum, and what a
   * version 2 header says of its parts, which that does not cover, fits its bytes.
   */
  public boolean isVouchedFor(ColumnDescriptor column, CompressionCodecName codec) {
    if (!header.isSetCrc() || !isV2()) {
      return header.isSetCrc();
    }
    DataPageHeaderV2 v2 = header.data_page_header_v2;
    int repetitions = v2.repetition_levels_byte_length;
    int definitions = v2.definition_levels_byte_length;
    boolean plain = !v2.is_compressed || codec == CompressionCodecName.UNCOMPRESSED;
    return plain == (length() == header.uncompressed_page_size)
        && repetitions >= 0
        && definitions >= 0
        && (long) repetitions + definitions <= length()
        && holdsLevels(0, repetitions, column.getMaxRepetitionLevel())
        && holdsLevels(repetitions, definitions, column.getMaxDefinitionLevel());
  }

  private boolean holdsLevels(int from, int count, int max) {
    return max == 0
        ? count == 0
        : RunLengthHybrid.endsAt(
            bytes, offset + from, offset + from + count, RunLengthHybrid.widthOf(max), entries());
  }

  /** The same page in an array of its own, so that the input's buffer can be used again. */
  public StoredPage detached() {
    return new StoredPage(header, Arrays.copyOfRange(bytes, offset, offset + length()), 0);
  }

  /** A part of the stored bytes. */
  public BytesInput slice(int from, int count) {
    return BytesInput.from(bytes, offset + from, count);
  }
}

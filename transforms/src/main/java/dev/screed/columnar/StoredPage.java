package dev.screed.columnar;

import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;

/** A Parquet page as a file holds it: a header, and compressed bytes somewhere in an array. */
final class StoredPage {
  private final PageHeader header;
  private final byte[] bytes;
  private final int offset;

  StoredPage(PageHeader header, byte[] bytes, int offset) {
    this.header = header;
    this.bytes = bytes;
    this.offset = offset;
  }

  PageHeader header() {
    return header;
  }

  byte[] bytes() {
    return bytes;
  }

  int offset() {
    return offset;
  }

  int length() {
    return header.compressed_page_size;
  }

  boolean isV2() {
    return header.type == PageType.DATA_PAGE_V2;
  }

  /** The number of values and nulls of a data page. */
  int entries() {
    return isV2() ? header.data_page_header_v2.num_values : header.data_page_header.num_values;
  }

  Encoding encoding() {
    return isV2() ? header.data_page_header_v2.encoding : header.data_page_header.encoding;
  }

  /** The same page in an array of its own, so that the input's buffer can be used again. */
  StoredPage detached() {
    return new StoredPage(header, Arrays.copyOfRange(bytes, offset, offset + length()), 0);
  }

  /** A part of the stored bytes. */
  BytesInput slice(int from, int count) {
    return BytesInput.from(bytes, offset + from, count);
  }
}

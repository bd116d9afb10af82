package dev.screed.columnar.parquet.write;

import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.PageCompression;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.RunLengthHybrid;
import dev.screed.columnar.parquet.StoredPage;
import dev.screed.columnar.vector.ColumnLevels;
import dev.screed.columnar.vector.ColumnValues;
import dev.screed.memory.ByteArrays;
import dev.screed.memory.ByteSink;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;

/**
 * Turns one column's levels and values into stored pages, of the version that the table writes. A
 * page is valid until the workspace makes the next.
 */
final class PageEncoder {
  private final ColumnDescriptor column;
  private final ColumnWorkspace workspace;
  private final ColumnCompressor compressor;
  private final boolean v2;
  private final ParquetProperties withoutDictionary;
  private final Encoding valueEncoding;

  PageEncoder(ColumnDescriptor column, ParquetLayout layout, ColumnWorkspace workspace) {
    this.column = column;
    this.workspace = workspace;
    this.compressor = new ColumnCompressor(column, workspace.compression);
    this.v2 = layout.writesV2Pages();
    this.withoutDictionary =
        ParquetProperties.builder()
            .withWriterVersion(layout.properties().getWriterVersion())
            .withDictionaryEncoding(false)
            .withByteStreamSplitEncoding(layout.properties().isByteStreamSplitEnabled(column))
            .build();
    try (ValuesWriter writer = withoutDictionary.newValuesWriter(column)) {
      this.valueEncoding = Encoding.valueOf(writer.getEncoding().name());
    }
  }

  /** Whether a page has the very shape that {@link #ofValues} would give it. */
  boolean matches(StoredPage page) {
    if (page.isV2() != v2 || page.encoding() != valueEncoding) {
      return false;
    }
    DataPageHeader header = page.header().data_page_header;
    return v2
        || ((column.getMaxRepetitionLevel() == 0
                || header.repetition_level_encoding == Encoding.RLE)
            && (column.getMaxDefinitionLevel() == 0
                || header.definition_level_encoding == Encoding.RLE));
  }

  StoredPage ofValues(ColumnLevels levels, ColumnValues values) throws IOException {
    PageHeader header = begin(levels, valueEncoding);
    if (valueEncoding == Encoding.PLAIN) {
      values.writePlain(workspace.uncompressed);
    } else {
      try (ValuesWriter writer = withoutDictionary.newValuesWriter(column)) {
        values.write(writer);
        BytesInput encoded = writer.getBytes();
        PageCompression.copy(encoded, (int) encoded.size(), workspace.uncompressed);
      }
    }
    return end(header);
  }

  StoredPage ofIds(ColumnLevels levels, int[] ids, int count, int dictionarySize)
      throws IOException {
    PageHeader header = begin(levels, v2 ? Encoding.RLE_DICTIONARY : Encoding.PLAIN_DICTIONARY);
    int width = RunLengthHybrid.widthOf(dictionarySize - 1);
    workspace.uncompressed.writeByte(width);
    RunLengthHybrid.encode(ids, count, width, workspace.uncompressed);
    return end(header);
  }

  StoredPage ofDictionary(ColumnValues entries) throws IOException {
    workspace.uncompressed.clear();
    workspace.compressed.clear();
    entries.writePlain(workspace.uncompressed);
    DictionaryPageHeader dictionary =
        new DictionaryPageHeader(entries.size(), v2 ? Encoding.PLAIN : Encoding.PLAIN_DICTIONARY);
    return end(
        new PageHeader(PageType.DICTIONARY_PAGE, 0, 0).setDictionary_page_header(dictionary));
  }

  /** Writes the levels: in version 1 they are compressed with the values, and in version 2 not. */
  private PageHeader begin(ColumnLevels levels, Encoding encoding) {
    workspace.uncompressed.clear();
    workspace.compressed.clear();
    int repetitionBytes = writeLevels(levels.repetitions(), levels.size(), levels.maxRepetition());
    int definitionBytes = writeLevels(levels.definitions(), levels.size(), levels.maxDefinition());
    if (!v2) {
      return new PageHeader(PageType.DATA_PAGE, 0, 0)
          .setData_page_header(
              new DataPageHeader(levels.size(), encoding, Encoding.RLE, Encoding.RLE));
    }
    int nulls = levels.size() - levels.valuesIn(0, levels.size());
    return new PageHeader(PageType.DATA_PAGE_V2, 0, 0)
        .setData_page_header_v2(
            new DataPageHeaderV2(
                levels.size(),
                nulls,
                levels.rowsIn(0, levels.size()),
                encoding,
                definitionBytes,
                repetitionBytes));
  }

  private int writeLevels(int[] levels, int count, int max) {
    if (max == 0) {
      return 0;
    }
    ByteSink out = v2 ? workspace.compressed : workspace.uncompressed;
    int lengthAt = out.extend(v2 ? 0 : Integer.BYTES);
    int start = out.size();
    RunLengthHybrid.encode(levels, count, RunLengthHybrid.widthOf(max), out);
    if (!v2) {
      ByteArrays.putInt(out.bytes(), lengthAt, out.size() - start);
    }
    return out.size() - start;
  }

  private StoredPage end(PageHeader header) throws IOException {
    header.setUncompressed_page_size(workspace.compressed.size() + workspace.uncompressed.size());
    if (header.type == PageType.DATA_PAGE_V2 && workspace.uncompressed.size() == 0) {
      header.data_page_header_v2.setIs_compressed(false);
    } else {
      compressor.compress(workspace.uncompressed, workspace.compressed);
    }
    header.setCompressed_page_size(workspace.compressed.size());
    return new StoredPage(header, workspace.compressed.bytes(), 0);
  }
}

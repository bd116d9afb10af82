package dev.screed.columnar.parquet.read;

import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.RunLengthHybrid;
import dev.screed.columnar.parquet.StoredPage;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.ColumnLevels;
import dev.screed.columnar.vector.ColumnValues;
import dev.screed.columnar.vector.DictionaryIds;
import dev.screed.columnar.vector.InputDictionary;
import dev.screed.error.FileDamage;
import dev.screed.error.UnfitValue;
import dev.screed.memory.ByteArrays;
import dev.screed.memory.ByteSink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Decodes the pages of one input chunk into batches of an output column. */
public final class PageDecoder {
  private final ColumnDescriptor input;
  private final CompressionCodecName codec;
  private final ColumnWorkspace workspace;
  private final @Nullable InputDictionary dictionary;
  private int position;
  private boolean usedWholePage;

  public PageDecoder(InputChunk chunk, ColumnWorkspace workspace) throws IOException {
    this(chunk.column(), chunk.codec(), chunk.dictionary(), workspace);
  }

  PageDecoder(
      ColumnDescriptor input,
      CompressionCodecName codec,
      @Nullable StoredPage dictionaryPage,
      ColumnWorkspace workspace)
      throws IOException {
    this.input = input;
    this.codec = codec;
    this.workspace = workspace;
    if (dictionaryPage == null) {
      this.dictionary = null;
    } else {
      ByteSink page = inflate(dictionaryPage);
      ColumnValues entries = ColumnValues.of(input.getPrimitiveType());
      entries.takePlain(page, 0, dictionaryPage.header().dictionary_page_header.num_values);
      this.dictionary = new InputDictionary(entries);
    }
  }

  public double bytesPerId() {
    return dictionary == null ? 0 : dictionary.bytesPerValue();
  }

  /** False if the last page had bytes after its plain values, which some readers reject. */
  public boolean usedWholePage() {
    return usedWholePage;
  }

  /** Appends a data page to the batch. Dictionary ids stay ids if the batch was empty. */
  public void decode(StoredPage stored, ColumnBatch batch) throws IOException {
    batch.materialize();
    ByteSink page = inflate(stored);
    ColumnLevels levels = batch.levels();
    int at = levels.extend(stored.entries());
    position = 0;
    int maxRepetition = input.getMaxRepetitionLevel();
    int maxDefinition = input.getMaxDefinitionLevel();
    int entries = stored.entries();
    if (stored.isV2()) {
      DataPageHeaderV2 v2 = stored.header().data_page_header_v2;
      readRuns(
          page, v2.repetition_levels_byte_length, maxRepetition, levels.repetitions(), at, entries);
      readRuns(
          page, v2.definition_levels_byte_length, maxDefinition, levels.definitions(), at, entries);
    } else {
      DataPageHeader v1 = stored.header().data_page_header;
      readLevels(
          page, v1.repetition_level_encoding, maxRepetition, levels.repetitions(), at, entries);
      readLevels(
          page, v1.definition_level_encoding, maxDefinition, levels.definitions(), at, entries);
    }
    // Only a flat column may be required on one side and optional on the other.

    int count =
        maxDefinition == 0
            ? entries
            : ColumnLevels.count(levels.definitions(), at, levels.size(), maxDefinition);
    if (maxDefinition < levels.maxDefinition()) {
      Arrays.fill(levels.definitions(), at, levels.size(), levels.maxDefinition());
    } else if (levels.maxDefinition() == 0 && count < entries) {
      throw UnfitValue.nullInRequired("the column " + input.getPath()[0]);
    }
    long unread = page.size() - position + batch.values().plainBytes();
    if (count > 0) {
      readValues(page, stored, count, at == 0, batch);
    }
    boolean bits = input.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BOOLEAN;
    usedWholePage =
        stored.encoding() != Encoding.PLAIN
            || unread == (bits ? (count + 7) / 8 : batch.values().plainBytes());
  }

  private void readValues(
      ByteSink page, StoredPage stored, int count, boolean keepIds, ColumnBatch batch)
      throws IOException {
    Encoding encoding = stored.encoding();
    if (encoding == Encoding.PLAIN) {
      batch.values().takePlain(page, position, count);
    } else if (stored.usesDictionary()) {
      if (dictionary == null) {
        throw FileDamage.of("a dictionary is missing");
      }
      int[] ids = batch.useDictionary(dictionary, count);
      RunLengthHybrid.decode(
          page.bytes(), position + 1, page.size(), page.bytes()[position], ids, 0, count);
      FileDamage.check(
          DictionaryIds.allAtMost(ids, 0, count, dictionary.entries().size() - 1),
          "an id is not in its dictionary");
      if (!keepIds) {
        batch.materialize();
      }
    } else {
      ValuesReader reader =
          org.apache.parquet.column.Encoding.valueOf(encoding.name())
              .getValuesReader(input, ValuesType.VALUES);
      reader.initFromPage(
          stored.entries(),
          ByteBufferInputStream.wrap(
              ByteBuffer.wrap(page.bytes(), position, page.size() - position).slice()));
      batch.values().read(reader, count);
    }
  }

  private void readLevels(
      ByteSink page, Encoding encoding, int max, int[] into, int at, int count) {
    if (max == 0) {
      return;
    }
    if (encoding == Encoding.RLE) {
      position += Integer.BYTES;
      readRuns(
          page, ByteArrays.getInt(page.bytes(), position - Integer.BYTES), max, into, at, count);
      return;
    }
    // The packing of the first Parquet writers: no runs, and the highest bit first.
    int width = RunLengthHybrid.widthOf(max);
    long bits = (long) count * width;
    FileDamage.check(
        encoding == Encoding.BIT_PACKED && (bits + 7) / 8 <= page.size() - position,
        "a page's levels cannot be read");
    for (int i = 0; i < count; i++) {
      long bit = (long) i * width;
      long word = ByteArrays.getLong(page.bytes(), position + (int) (bit >>> 3));
      into[at + i] = (int) (Long.reverseBytes(word) << (bit & 7) >>> (Long.SIZE - width));
    }
    position += (int) ((bits + 7) / 8);
    FileDamage.check(DictionaryIds.allAtMost(into, at, at + count, max), "a level is out of range");
  }

  private void readRuns(ByteSink page, int length, int max, int[] into, int at, int count) {
    FileDamage.check(length >= 0 && length <= page.size() - position, "a page ends too early");
    if (max > 0) {
      int width = RunLengthHybrid.widthOf(max);
      RunLengthHybrid.decode(page.bytes(), position, position + length, width, into, at, count);
      FileDamage.check(
          max == 1 || DictionaryIds.allAtMost(into, at, at + count, max),
          "a level is out of range");
    }
    position += length;
  }

  private ByteSink inflate(StoredPage stored) throws IOException {
    ByteSink page = workspace.uncompressed;
    page.clear();
    int size = stored.header().uncompressed_page_size;
    int plain = 0;
    if (stored.isV2()) {
      DataPageHeaderV2 v2 = stored.header().data_page_header_v2;
      plain =
          v2.is_compressed
              ? v2.repetition_levels_byte_length + v2.definition_levels_byte_length
              : stored.length();
    }
    FileDamage.check(
        plain >= 0 && plain <= Math.min(size, stored.length()), "a page has the wrong size");
    page.write(stored.bytes(), stored.offset(), plain);
    int offset = stored.offset() + plain;
    workspace.compression.decompress(
        codec, stored.bytes(), offset, stored.length() - plain, size - plain, page);
    return page;
  }
}

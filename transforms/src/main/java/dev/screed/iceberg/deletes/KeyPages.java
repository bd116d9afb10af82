package dev.screed.iceberg.deletes;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.ColumnScan;
import dev.screed.columnar.ParquetSource;
import dev.screed.io.SeekableSource;
import dev.screed.model.FilePart;
import dev.screed.model.LiveFile;
import dev.screed.serde.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReadStore;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.filter2.columnindex.RowRanges;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads the key columns of a Parquet file, but no row group or page whose bounds or bloom filter
 * rule out every deleted key.
 */
final class KeyPages {
  /** Where a key column's values come from: the file, or else the partition. */
  private record Source(@Nullable ColumnDescriptor stored, Consumer<ColumnScan.Visitor> constant) {}

  private final ParquetFileReader file;
  private final MessageType stored;
  private final List<Source> sources;
  private final KeyValues deleted;

  private KeyPages(
      ParquetFileReader file, MessageType stored, List<Source> sources, KeyValues deleted) {
    this.file = file;
    this.stored = stored;
    this.sources = sources;
    this.deleted = deleted;
  }

  /**
   * Gives {@code position} each row's position, and then {@code keys} its key. False, with nothing
   * given, unless the file stores the columns by their ids and in their types.
   *
   * @param constants the values that the partition supplies, by field id
   */
  static boolean read(
      SeekableSource source,
      LiveFile entry,
      MessageType wanted,
      Map<Integer, Optional<ByteBuffer>> constants,
      KeyValues deleted,
      LongConsumer position,
      ColumnScan.Visitor keys)
      throws IOException {
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .usePageChecksumVerification(true)
            .build();
    try (ParquetFileReader file = ParquetFileReader.open(new ParquetSource(source), options)) {
      MessageType all = file.getFileMetaData().getSchema();
      List<Source> sources = new ArrayList<>();
      List<Type> columns = new ArrayList<>();
      for (Type key : wanted.getFields()) {
        Optional<ByteBuffer> constant = constants.get(key.getId().intValue());
        List<Type> found =
            all.getFields().stream().filter(field -> key.getId().equals(field.getId())).toList();
        if (constant != null) {
          sources.add(new Source(null, supplying(sources.size(), key.asPrimitiveType(), constant)));
        } else if (found.size() == 1 && holds(found.get(0), key.asPrimitiveType())) {
          columns.add(found.get(0));
          sources.add(
              new Source(
                  all.getColumnDescription(new String[] {found.get(0).getName()}), visitor -> {}));
        } else {
          return false;
        }
      }
      FilePart.whole(entry).checkRows(file.getRecordCount());
      if (columns.isEmpty()) {
        return false;
      }
      new KeyPages(file, new MessageType(all.getName(), columns), sources, deleted)
          .read(position, keys);
      return true;
    }
  }

  /** A column that was widened from an int is the only one whose type may differ. */
  private static boolean holds(Type field, PrimitiveType key) {
    if (!field.isPrimitive() || field.isRepetition(Type.Repetition.REPEATED)) {
      return false;
    }
    PrimitiveType column = field.asPrimitiveType();
    boolean widened =
        column.getPrimitiveTypeName() == PrimitiveTypeName.INT32
            && key.getPrimitiveTypeName() == PrimitiveTypeName.INT64
            && key.getLogicalTypeAnnotation() == null;
    return (widened || column.getPrimitiveTypeName() == key.getPrimitiveTypeName())
        && Objects.equals(column.getLogicalTypeAnnotation(), key.getLogicalTypeAnnotation());
  }

  private static Consumer<ColumnScan.Visitor> supplying(
      int column, PrimitiveType type, Optional<ByteBuffer> plain) {
    if (plain.isEmpty()) {
      return ColumnScan.Visitor::addNull;
    }
    byte[] bytes = Bytes.copyOf(plain.get()).toArray();
    ByteBuffer number = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    return switch (type.getPrimitiveTypeName()) {
      case INT32 -> visitor -> visitor.addNumber(column, number.getInt(0));
      case INT64 -> visitor -> visitor.addNumber(column, number.getLong(0));
      default -> visitor -> visitor.addBytes(column, bytes, 0, bytes.length);
    };
  }

  private void read(LongConsumer position, ColumnScan.Visitor keys) throws IOException {
    file.setRequestedSchema(stored);
    long first = 0;
    for (int index = 0; index < file.getRowGroups().size(); index++) {
      BlockMetaData group = file.getRowGroups().get(index);
      RowRanges rows = rowsToRead(group);
      if (rows.rowCount() > 0) {
        try (PageReadStore pages = file.readFilteredRowGroup(index, rows)) {
          ColumnReadStore store =
              new ColumnReadStoreImpl(
                  pages,
                  new DummyRecordConverter(stored).getRootConverter(),
                  stored,
                  file.getFileMetaData().getCreatedBy());
          @Nullable ColumnReader[] readers = new ColumnReader[sources.size()];
          for (int i = 0; i < readers.length; i++) {
            ColumnDescriptor column = sources.get(i).stored;
            readers[i] = column == null ? null : store.getColumnReader(column);
          }
          for (PrimitiveIterator.OfLong row = rows.iterator(); row.hasNext(); ) {
            position.accept(first + row.nextLong());
            show(readers, keys);
          }
        }
      }
      first += group.getRowCount();
    }
  }

  private void show(@Nullable ColumnReader[] readers, ColumnScan.Visitor keys) {
    for (int i = 0; i < readers.length; i++) {
      ColumnReader reader = readers[i];
      if (reader == null) {
        sources.get(i).constant.accept(keys);
        continue;
      }
      ColumnDescriptor column = requireNonNull(sources.get(i).stored);
      if (reader.getCurrentDefinitionLevel() < column.getMaxDefinitionLevel()) {
        keys.addNull();
      } else {
        switch (column.getPrimitiveType().getPrimitiveTypeName()) {
          case INT32 -> keys.addNumber(i, reader.getInteger());
          case INT64 -> keys.addNumber(i, reader.getLong());
          default -> {
            byte[] bytes = reader.getBinary().getBytesUnsafe();
            keys.addBytes(i, bytes, 0, bytes.length);
          }
        }
      }
      reader.consume();
    }
    keys.endRow();
  }

  private RowRanges rowsToRead(BlockMetaData group) throws IOException {
    RowRanges rows =
        group.getRowCount() == 0 ? RowRanges.EMPTY : RowRanges.createSingle(group.getRowCount());
    List<ColumnChunkMetaData> chunks =
        group.getColumns().stream()
            .filter(chunk -> stored.containsPath(chunk.getPath().toArray()))
            .toList();
    boolean paged = chunks.stream().allMatch(chunk -> chunk.getOffsetIndexReference() != null);
    for (int i = 0; i < sources.size() && rows.rowCount() > 0; i++) {
      ColumnDescriptor column = sources.get(i).stored;
      KeyValues.Column values = deleted.of(i).orElse(null);
      if (column == null || values == null) {
        continue;
      }
      ColumnChunkMetaData chunk =
          chunks.stream()
              .filter(one -> Arrays.equals(one.getPath().toArray(), column.getPath()))
              .findFirst()
              .orElseThrow();
      if (!mayHold(chunk, values)) {
        return RowRanges.EMPTY;
      }
      ColumnIndex pages = paged ? file.readColumnIndex(chunk) : null;
      if (pages != null) {
        rows = RowRanges.intersection(rows, pagesToRead(chunk, pages, values, group.getRowCount()));
      }
    }
    return rows;
  }

  private boolean mayHold(ColumnChunkMetaData chunk, KeyValues.Column values) throws IOException {
    PrimitiveTypeName type = chunk.getPrimitiveType().getPrimitiveTypeName();
    Statistics<?> bounds = chunk.getStatistics();
    if (bounds != null
        && bounds.hasNonNullValue()
        && !values.hasAnyIn(
            type, ByteBuffer.wrap(bounds.getMinBytes()), ByteBuffer.wrap(bounds.getMaxBytes()))) {
      return false;
    }
    BloomFilter filter = file.readBloomFilter(chunk);
    return filter == null || values.hasAnyIn(type, filter);
  }

  private RowRanges pagesToRead(
      ColumnChunkMetaData chunk, ColumnIndex pages, KeyValues.Column values, long rowCount)
      throws IOException {
    PrimitiveTypeName type = chunk.getPrimitiveType().getPrimitiveTypeName();
    List<Boolean> onlyNulls = pages.getNullPages();
    List<ByteBuffer> least = pages.getMinValues();
    List<ByteBuffer> greatest = pages.getMaxValues();
    OffsetIndex starts = file.readOffsetIndex(chunk);
    RowRanges.Builder rows = RowRanges.builder();
    for (int page = 0; page < starts.getPageCount(); page++) {
      if (!onlyNulls.get(page) && values.hasAnyIn(type, least.get(page), greatest.get(page))) {
        rows.addSelectedRange(
            starts.getFirstRowIndex(page), starts.getLastRowIndex(page, rowCount));
      }
    }
    return rows.build();
  }
}

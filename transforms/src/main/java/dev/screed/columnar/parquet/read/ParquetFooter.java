package dev.screed.columnar.parquet.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.columnar.parquet.PageSummary;
import dev.screed.columnar.parquet.StoredPage;
import dev.screed.columnar.parquet.ThriftStructs;
import dev.screed.config.InputLimits;
import dev.screed.error.FileDamage;
import dev.screed.io.ReadBuffer;
import dev.screed.memory.ByteArrays;
import dev.screed.model.FilePart;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.schema.PrimitiveType;
import shaded.parquet.org.apache.thrift.TBase;

/** The footer and the page indexes of an input file. */
@SuppressWarnings("ArrayRecordComponent") // Footers are never compared.
public record ParquetFooter(FileMetaData metadata, byte[] indexes, long indexStart) {
  public static final int MAGIC = ByteArrays.getInt("PAR1".getBytes(UTF_8), 0);
  public static final int TAIL_BYTES = 8;

  /** A row group is held in one array. Larger ones are left to the library's reader. */
  private static final long LARGEST_ROW_GROUP = 1L << 30;

  public static FileMetaData readMetadata(ReadBuffer buffer) throws IOException {
    int tail = buffer.load(buffer.fileLength() - TAIL_BYTES, TAIL_BYTES);
    FileDamage.check(
        ByteArrays.getInt(buffer.bytes(), tail + Integer.BYTES) == MAGIC,
        "it does not end as a plain Parquet file does");
    int length = ByteArrays.getInt(buffer.bytes(), tail);
    FileDamage.check(length <= buffer.fileLength(), "it ends too early");
    InputLimits.checkSize("its footer", length, InputLimits.LARGEST_FOOTER);
    int at = buffer.load(buffer.fileLength() - TAIL_BYTES - length, length);
    return ThriftStructs.read(
        new FileMetaData(), new ByteArrayInputStream(buffer.bytes(), at, length), "its footer");
  }

  public static ParquetFooter read(ReadBuffer buffer) throws IOException {
    FileMetaData metadata = readMetadata(buffer);
    LongSummaryStatistics edges = new LongSummaryStatistics();
    for (RowGroup group : metadata.row_groups) {
      for (ColumnChunk chunk : group.columns) {
        if (chunk.isSetOffset_index_offset()) {
          edges.accept(chunk.offset_index_offset);
          edges.accept(chunk.offset_index_offset + chunk.offset_index_length);
          if (chunk.isSetColumn_index_offset()) {
            edges.accept(chunk.column_index_offset);
            edges.accept(chunk.column_index_offset + chunk.column_index_length);
          }
        }
      }
    }
    if (edges.getCount() == 0) {
      return new ParquetFooter(metadata, new byte[0], 0);
    }
    long from = edges.getMin();
    long to = edges.getMax();
    int indexAt = buffer.load(from, to - from);
    return new ParquetFooter(
        metadata, Arrays.copyOfRange(buffer.bytes(), indexAt, indexAt + (int) (to - from)), from);
  }

  /** Why the chunks cannot all be read from this file, in the clear and a page at a time. */
  public Optional<String> obstacle() {
    if (metadata.isSetEncryption_algorithm() || anyChunk(chunk -> !chunk.isSetMeta_data())) {
      return Optional.of("the columns are encrypted");
    } else if (anyChunk(ColumnChunk::isSetFile_path)) {
      return Optional.of("columns are stored apart from their footer");
    } else if (anyChunk(this::needsEarlierPages)) {
      return Optional.of("an old Parquet writer made pages that cannot be read on their own");
    } else if (metadata.row_groups.stream().anyMatch(group -> bytesOf(group) > LARGEST_ROW_GROUP)) {
      return Optional.of("a row group is larger than 1 GB");
    }
    return Optional.empty();
  }

  private boolean anyChunk(Predicate<ColumnChunk> test) {
    return metadata.row_groups.stream().anyMatch(group -> group.columns.stream().anyMatch(test));
  }

  private boolean needsEarlierPages(ColumnChunk chunk) {
    return chunk.meta_data.encodings.contains(Encoding.DELTA_BYTE_ARRAY)
        && CorruptDeltaByteArrays.requiresSequentialReads(
            metadata.created_by, org.apache.parquet.column.Encoding.DELTA_BYTE_ARRAY);
  }

  /** Also checks that each row group has this many leaf columns. */
  public long countRows(int leaves) {
    FileDamage.check(
        metadata.row_groups.stream()
            .allMatch(group -> group.num_rows >= 0 && group.columns.size() == leaves),
        "a row group does not fit the schema");
    return metadata.row_groups.stream().mapToLong(group -> group.num_rows).sum();
  }

  public static long bytesOf(RowGroup group) {
    return group.columns.stream().mapToLong(chunk -> chunk.meta_data.total_compressed_size).sum();
  }

  /** Whether a part owns a row group: by its midpoint, as parquet-java decides for a split. */
  public static boolean owns(FilePart part, RowGroup group) {
    long midpoint = InputChunk.startOf(group.columns.get(0).meta_data) + bytesOf(group) / 2;
    return part.isWhole() || (midpoint >= part.start() && midpoint < part.end());
  }

  /** The summaries of a chunk's pages, or none if the indexes are missing or will not do. */
  public List<PageSummary> summaries(
      InputChunk chunk, int column, long rows, PrimitiveType outputType) {
    List<Integer> entries = chunk.pages().stream().map(StoredPage::entries).toList();
    return summaries(chunk.column(), chunk.footer(), entries, column, rows, outputType);
  }

  /** For a chunk whose pages have not been read, and have this many entries. */
  List<PageSummary> summaries(
      ColumnDescriptor stored,
      ColumnChunk footer,
      List<Integer> entries,
      int column,
      long rows,
      PrimitiveType outputType) {
    if (!footer.isSetColumn_index_offset()
        || !footer.isSetOffset_index_offset()
        || column >= metadata.getColumn_ordersSize()) {
      return List.of();
    }
    try {
      return new PageIndex(
              stored,
              footer,
              entries,
              outputType,
              index(new ColumnIndex(), footer.column_index_offset, footer.column_index_length),
              index(new OffsetIndex(), footer.offset_index_offset, footer.offset_index_length))
          .summaries(metadata.column_orders.get(column), rows);
    } catch (RuntimeException e) {
      // The pages themselves say all that an index does.
      return List.of();
    }
  }

  /** Where a chunk's data pages are, or none if the file does not say. */
  List<PageLocation> pageLocations(ColumnChunk chunk) {
    return chunk.isSetOffset_index_offset()
        ? index(new OffsetIndex(), chunk.offset_index_offset, chunk.offset_index_length)
            .page_locations
        : List.of();
  }

  private <T extends TBase<?, ?>> T index(T empty, long offset, int length) {
    return ThriftStructs.read(
        empty, new ByteArrayInputStream(indexes, (int) (offset - indexStart), length), "an index");
  }
}

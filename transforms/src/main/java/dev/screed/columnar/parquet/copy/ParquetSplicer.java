package dev.screed.columnar.parquet.copy;

import dev.screed.columnar.bind.ColumnFeed;
import dev.screed.columnar.bind.ColumnOutput;
import dev.screed.columnar.bind.ColumnSink;
import dev.screed.columnar.bind.FieldMatch;
import dev.screed.columnar.bind.FileBinding;
import dev.screed.columnar.bind.ParquetColumnMatch;
import dev.screed.columnar.bind.SuppliedValuesFeed;
import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.PageSummary;
import dev.screed.columnar.parquet.read.InputChunk;
import dev.screed.columnar.parquet.read.ParquetFooter;
import dev.screed.columnar.schema.StoredSchemas;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.SuppliedValues;
import dev.screed.error.FileDamage;
import dev.screed.model.FastPath;
import dev.screed.model.FilePart;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOSupplier;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Moves Parquet files into the output a column at a time. Row groups are joined whole, unless one
 * is too large for the room that is left. Pages are copied, unless they have deleted rows or
 * another codec.
 */
public final class ParquetSplicer {
  /**
   * How far from its goal, as a share of its size, a row group may end to keep an input's whole.
   */
  private static final double LEEWAY = 0.2;

  /** The most rows to re-encode before looking at the output's size again. */
  private static final int RECODE_STEP = 20_000;

  /** The most bytes of large values to decode before that. */
  private static final int RECODE_BYTES = 8 << 20;

  /** The schema that was matched last. A piece's files mostly share one. */
  private record Matched(
      Shape shape, List<ColumnDescriptor> columns, Map<Integer, Integer> sources) {}

  /** All that a match depends on. The elements are much cheaper than the schema they make. */
  private record Shape(List<SchemaElement> elements, FieldMatch match, Set<String> filled) {}

  private final ColumnOutput output;
  private final ColumnWorkspace workspace;
  private final List<ColumnBatch> batches;
  private @Nullable Matched matched;

  /** Whether the row group that is being moved goes in one step. */
  private boolean whole;

  public ParquetSplicer(ColumnOutput output, ColumnWorkspace workspace, List<ColumnBatch> batches) {
    this.output = output;
    this.workspace = workspace;
    this.batches = batches;
  }

  public FastPath<RewritePath> add(
      FilePart part, FileBinding binding, IOSupplier<BitSet> deletedRows) throws IOException {
    ParquetFooter footer = ParquetFooter.read(workspace.readBuffer);
    FastPath<Matched> match = match(footer, binding);
    if (!(match instanceof FastPath.Taken<Matched> taken)) {
      return match.asDeclined();
    }
    Matched columns = taken.value();
    List<RowGroup> groups = footer.metadata().row_groups;
    part.checkRows(footer.countRows(columns.columns.size()));
    BitSet deleted = deletedRows.get();
    boolean copiedAll = true;
    long position = 0;
    CompressionCodec codec = output.layout().codecName().getParquetCompressionCodec();
    for (RowGroup group : groups) {
      if (group.num_rows > 0 && ParquetFooter.owns(part, group)) {
        int firstDeleted = position >= deleted.length() ? -1 : deleted.nextSetBit((int) position);
        boolean intact = firstDeleted < 0 || firstDeleted >= position + group.num_rows;
        boolean copies =
            output.takesPages()
                && (intact || hasLongRun(deleted, position, group.num_rows))
                && group.columns.stream().allMatch(chunk -> chunk.meta_data.codec == codec);
        move(new Input(footer, group, position, copies, intact), columns, binding, deleted);
        copiedAll &= copies && intact;
      }
      position += group.num_rows;
    }
    return FastPath.taken(copiedAll ? RewritePath.SPLICE : RewritePath.RECODE);
  }

  private record Input(
      ParquetFooter footer, RowGroup group, long position, boolean copies, boolean intact) {}

  /** Whether enough rows survive side by side to fill a page that is worth copying. */
  private boolean hasLongRun(BitSet deleted, long first, long rows) {
    long enough = output.layout().properties().getPageRowCountLimit() / 4;
    long end = first + rows;
    for (long at = first; at < end; ) {
      int next = deleted.nextSetBit((int) at);
      if ((next < 0 ? end : Math.min(next, end)) - at >= enough) {
        return true;
      }
      at = next < 0 ? end : deleted.nextClearBit(next);
    }
    return false;
  }

  private FastPath<Matched> match(ParquetFooter footer, FileBinding binding) throws IOException {
    Optional<String> obstacle = footer.obstacle();
    if (obstacle.isPresent()) {
      return FastPath.declined(obstacle.get());
    }
    Set<String> filled =
        binding.fills().entrySet().stream()
            .map(fill -> fill.getKey() + fill.getValue().getClass())
            .collect(Collectors.toSet());
    Shape shape = new Shape(footer.metadata().schema, binding.match(), filled);
    if (matched != null && matched.shape.equals(shape)) {
      return FastPath.taken(matched);
    }
    MessageType schema = StoredSchemas.parseParquet(footer.metadata());
    FastPath<Matched> answer =
        ParquetColumnMatch.of(schema, output.layout().schema(), binding)
            .map(sources -> new Matched(shape, schema.getColumns(), sources));
    matched = answer.ifTaken().orElse(null);
    return answer;
  }

  private void move(Input input, Matched columns, FileBinding binding, BitSet deleted)
      throws IOException {
    long rows = input.group.num_rows;
    long bytes =
        input.copies
            ? ParquetFooter.bytesOf(input.group)
            : input.group.columns.stream()
                .mapToLong(chunk -> chunk.meta_data.total_uncompressed_size)
                .sum();
    double inputBytesPerRow = (double) Math.max(1, bytes) / rows;
    if (input.copies && step(rows, inputBytesPerRow, true) < rows) {
      output.endIfWithin(LEEWAY);
    }
    List<ColumnFeed> feeds = feeds(input, columns, binding);
    double largeRowBytes = 0;
    for (ColumnFeed feed : feeds) {
      largeRowBytes += feed.largeRowBytes();
    }
    long budget = input.copies ? output.rowGroupBytes() : RECODE_BYTES;
    long most = largeRowBytes == 0 ? rows : 1 + (long) (budget / largeRowBytes);
    whole =
        input.copies && input.intact && most >= rows && step(rows, inputBytesPerRow, true) == rows;
    for (long done = 0; done < rows; ) {
      int step = step(Math.min(most, rows - done), inputBytesPerRow, input.copies);
      ColumnFeed.move(feeds, input.position + done, step, deleted, output);
      done += step;
    }
    for (ColumnFeed feed : feeds) {
      if (feed instanceof PageCopier chunk) {
        chunk.checkUsedUp();
      }
    }
  }

  /** How many of the rows to move at once. */
  private int step(long rows, double inputBytesPerRow, boolean copies) {
    double bytesPerRow = Math.max(inputBytesPerRow, copies ? 0 : output.bytesPerRow());
    long room = output.room();
    boolean fits = copies && rows * bytesPerRow <= room + LEEWAY * output.rowGroupBytes();
    long wanted = fits ? rows : Math.min(rows, 1 + (long) (room / bytesPerRow));
    return (int) Math.min(wanted, copies ? Integer.MAX_VALUE : RECODE_STEP);
  }

  private List<ColumnFeed> feeds(Input input, Matched columns, FileBinding binding)
      throws IOException {
    long start = columns.sources.isEmpty() ? 0 : Long.MAX_VALUE;
    long end = 0;
    for (int source : columns.sources.values()) {
      ColumnMetaData chunk = input.group.columns.get(source).meta_data;
      FileDamage.check(chunk.total_compressed_size >= 0, "a column has a negative size");
      start = Math.min(start, InputChunk.startOf(chunk));
      end = Math.max(end, InputChunk.startOf(chunk) + chunk.total_compressed_size);
    }
    int offset = workspace.readBuffer.load(start, end - start);
    byte[] bytes = workspace.readBuffer.bytes();
    long rows = input.group.num_rows;
    List<ColumnFeed> feeds = new ArrayList<>();
    for (ColumnSink out : output.columns()) {
      ColumnBatch batch = batches.get(feeds.size());
      Integer source = columns.sources.get(feeds.size());
      SuppliedValues fill = binding.fillOf(out.column());
      if (source == null) {
        feeds.add(new SuppliedValuesFeed(out, batch, fill, input.position));
        continue;
      }
      ColumnChunk footer = input.group.columns.get(source);
      int at = offset + (int) (InputChunk.startOf(footer.meta_data) - start);
      InputChunk chunk = InputChunk.read(columns.columns.get(source), footer, rows, bytes, at);
      PrimitiveType type = out.column().getPrimitiveType();
      // Shortened bounds become exact only in the sum over a whole chunk.
      Supplier<List<PageSummary>> index =
          () ->
              whole || type.getPrimitiveTypeName().javaType != Binary.class
                  ? input.footer.summaries(chunk, source, rows, type)
                  : List.of();
      feeds.add(
          new PageCopier(out, batch, chunk, workspace, fill, input.position, input.copies, index));
    }
    return feeds;
  }
}

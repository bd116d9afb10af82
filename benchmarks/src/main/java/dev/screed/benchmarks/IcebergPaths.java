package dev.screed.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.screed.benchmarks.harness.Contest;
import dev.screed.benchmarks.harness.Rewrites;
import dev.screed.benchmarks.tables.Event;
import dev.screed.benchmarks.tables.IcebergEvents;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.config.ByteSizes;
import dev.screed.config.Settings;
import dev.screed.model.FastPath;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.model.Piece;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.LocalInputFile;

/**
 * The rewrite's CPU time on each path, for 20 million rows of {@code parquet}, {@code avro} or
 * {@code orc}, and the sizes of files and row groups at a small target. With {@code --toOrc} the
 * output is ORC.
 */
public final class IcebergPaths {
  private static final long SMALL_TARGET = 16 << 20;
  private static final long SMALL_ROW_GROUP = 4 << 20;

  private IcebergPaths() {}

  public static void main(String[] args) throws Exception {
    FileFormat format = FileFormat.fromString(args[0]);
    TableRef ref = IcebergEvents.usual(format);
    if (TableFolder.onlyMake(args)) {
      return;
    }
    if (List.of(args).contains("--toOrc")) {
      toOrc(ref, format == FileFormat.ORC ? RewritePath.SPLICE : RewritePath.CONVERT);
      return;
    }
    RewritePath path = FastPath.toParquet(DataFormat.valueOf(format.name()), false);
    Table table = IcebergEvents.load(ref);
    try (Rewrites rows = new Rewrites(ref, Settings.builder().fastPaths(false));
        Rewrites fast = new Rewrites(ref, Settings.builder())) {
      new Contest()
          .add("rows", rows.on(RewritePath.ROWS))
          .add("Iceberg's read and write loop", group -> plainLoop(table, rows.pieces().get(group)))
          .add(path.label(), fast.on(path))
          .run(rows.pieces().size());
    }
    printSizes(ref);
  }

  private static void toOrc(TableRef ref, RewritePath path) throws Exception {
    try (Rewrites rows =
            new Rewrites(ref, Settings.builder().outputFormat(DataFormat.ORC).fastPaths(false));
        Rewrites fast = new Rewrites(ref, Settings.builder().outputFormat(DataFormat.ORC))) {
      new Contest()
          .add("rows", rows.on(RewritePath.ROWS))
          .add(path.label(), fast.on(path))
          .run(rows.pieces().size());
    }
  }

  /** The least that a program on Iceberg's generic readers and writers can do. */
  private static long plainLoop(Table table, Piece piece) throws IOException {
    int day =
        (int)
            ChronoUnit.DAYS.between(
                Event.FIRST_DAY, LocalDate.parse(piece.group().partition().replace("day=", "")));
    DataWriter<Record> writer =
        IcebergEvents.writer(
            table,
            FileFormat.PARQUET,
            IcebergEvents.partition(table, day, requireNonNull(piece.group().bucket())));
    try (writer) {
      for (LiveFile file : piece.files()) {
        try (CloseableIterable<Record> records =
            FormatModelRegistry.<Record, Schema>readBuilder(
                    FileFormat.valueOf(file.format().name()),
                    Record.class,
                    table.io().newInputFile(file.location()))
                .project(table.schema())
                .reuseContainers()
                .build()) {
          writer.write(records);
        }
      }
    }
    table.io().deleteFile(writer.toDataFile().location());
    return writer.toDataFile().fileSizeInBytes();
  }

  private static void printSizes(TableRef ref) throws IOException {
    LongSummaryStatistics files = new LongSummaryStatistics();
    LongSummaryStatistics rowGroups = new LongSummaryStatistics();
    Settings.Builder small =
        Settings.builder()
            .targetFileSize(SMALL_TARGET)
            .tableOptions(
                Map.of(
                    TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Long.toString(SMALL_ROW_GROUP)));
    try (Rewrites rewrites = new Rewrites(ref, small)) {
      for (Piece piece : rewrites.pieces()) {
        rewrites.run(
            piece,
            rewritten -> {
              // A group with less than a target in all can only be one small file.
              if (rewritten.files().stream().mapToLong(NewFile::bytes).sum() >= SMALL_TARGET) {
                rewritten.files().forEach(file -> files.accept(file.bytes()));
              }
              rewritten.files().forEach(file -> rowGroupSizes(file).forEach(rowGroups::accept));
            });
      }
    }
    print("files, target 16 MB", files);
    print("row groups, target 4 MB", rowGroups);
  }

  private static List<Long> rowGroupSizes(NewFile file) {
    try (ParquetFileReader reader =
        ParquetFileReader.open(new LocalInputFile(Path.of(file.location())))) {
      return reader.getRowGroups().stream().map(BlockMetaData::getCompressedSize).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void print(String what, LongSummaryStatistics sizes) {
    System.out.printf(
        "%-28s %d, from %s to %s, mean %s%n",
        what,
        sizes.getCount(),
        ByteSizes.format(sizes.getMin()),
        ByteSizes.format(sizes.getMax()),
        ByteSizes.format((long) sizes.getAverage()));
  }
}

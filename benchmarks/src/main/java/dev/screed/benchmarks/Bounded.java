package dev.screed.benchmarks;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.screed.benchmarks.harness.Jobs;
import dev.screed.benchmarks.tables.Event;
import dev.screed.benchmarks.tables.FileShape;
import dev.screed.benchmarks.tables.IcebergDeletes;
import dev.screed.benchmarks.tables.IcebergEvents;
import dev.screed.benchmarks.tables.OverlappingRuns;
import dev.screed.benchmarks.tables.PaimonEvents;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.config.ByteSizes;
import dev.screed.io.Stores;
import dev.screed.report.Report;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.StreamTableCommit;
import org.apache.paimon.table.sink.StreamTableWrite;
import org.apache.paimon.table.sink.StreamWriteBuilder;
import org.apache.paimon.types.DataTypes;

/**
 * Tables that would exhaust a careless compactor's memory or file handles, on two slots. Run it in
 * a small heap, as docs/performance.md says. Arguments choose among the cases.
 */
public final class Bounded {
  private static final int SLOTS = 2;

  private record Case(String name, TableFolder.Maker maker, long rowsLeft) {}

  private static final List<Case> CASES =
      List.of(
          new Case(
              "tiny-files",
              location -> repeat(location, FileFormat.PARQUET, 10, 1, 20_000),
              200_000),
          new Case("sorted-runs", Bounded::sortedRuns, 2 * 100_000),
          new Case("many-keys", OverlappingRuns.MANY_KEYS::make, OverlappingRuns.MANY_KEYS.keys()),
          new Case("many-runs", OverlappingRuns.MANY_RUNS::make, OverlappingRuns.MANY_RUNS.keys()),
          new Case("wide", Bounded::wide, 2 * 12 * 4000),
          new Case("equality-deletes", Bounded::equalityDeletes, 2 * 250_000),
          new Case(
              "large-files",
              location -> repeat(location, FileFormat.PARQUET, 4_000_000, 2, 8),
              64_000_000));

  private Bounded() {}

  public static void main(String[] args) throws Exception {
    System.out.println("heap " + ByteSizes.format(Runtime.getRuntime().maxMemory()));
    if (ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix) {
      System.out.println("at most " + unix.getMaxFileDescriptorCount() + " open files");
    }
    List<String> chosen = Stream.of(args).filter(arg -> !arg.startsWith("--")).toList();
    for (Case one : CASES) {
      if (chosen.isEmpty() || chosen.contains(one.name)) {
        TableRef table = TableFolder.table("bounded-" + one.name, one.maker);
        if (!TableFolder.onlyMake(args)) {
          run(one.name, table, one.rowsLeft);
        }
      }
    }
    if (chosen.isEmpty() || chosen.contains("ten-times")) {
      TableRef usual = IcebergEvents.usual(FileFormat.PARQUET);
      TableRef tenTimes =
          TableFolder.table("bounded-ten-times", location -> tenTimes(usual, location));
      for (int round = 0; round < 2 && !TableFolder.onlyMake(args); round++) {
        Jobs.Job small = Jobs.run(usual, SLOTS, compact -> compact);
        double seconds = run("ten-times", tenTimes, 10 * small.report().totals().rowsWritten());
        System.out.printf(
            Locale.ROOT,
            "%.1f times the usual table's %.1f s%n",
            seconds / small.seconds(),
            small.seconds());
      }
    }
  }

  private static double run(String name, TableRef table, long rowsLeft) throws IOException {
    Jobs.Job job = Jobs.run(table, SLOTS, compact -> compact.withTargetFileSize(512 << 20));
    Report.Totals totals = job.report().totals();
    if (totals.rowsWritten() != rowsLeft) {
      throw new IllegalStateException(
          name + " wrote " + totals.rowsWritten() + " rows, not " + rowsLeft);
    }
    System.out.printf(
        Locale.ROOT,
        "%-17s %6.1f s  %,d files of %s became %,d of %s%n",
        name,
        job.seconds(),
        totals.filesRemoved(),
        ByteSizes.format(totals.bytesRead() / totals.filesRemoved()),
        totals.filesAdded(),
        ByteSizes.format(totals.bytesWritten() / totals.filesAdded()));
    return job.seconds();
  }

  /** One file of events, so many times in each of some days. */
  private static Table repeat(Path location, FileFormat format, int rows, int days, int times)
      throws IOException {
    Table table = IcebergEvents.create(location);
    DataFile model = IcebergEvents.write(table, new FileShape(0, 0, 0, 0, rows), format);
    AppendFiles append = table.newAppend();
    for (int file = 0; file < days * times; file++) {
      append.appendFile(copy(table, model, IcebergEvents.partition(table, file % days, 0)));
    }
    append.commit();
    return table;
  }

  private static void tenTimes(TableRef usual, Path location) throws IOException {
    Table table = IcebergEvents.create(location);
    AppendFiles append = table.newAppend();
    try (CloseableIterable<FileScanTask> tasks = IcebergEvents.load(usual).newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        int day = task.partition().get(0, Integer.class) - (int) Event.FIRST_DAY.toEpochDay();
        for (int time = 0; time < 10; time++) {
          append.appendFile(
              copy(
                  table,
                  task.file(),
                  IcebergEvents.partition(
                      table, 10 * day + time, task.partition().get(1, Integer.class))));
        }
      }
    }
    append.commit();
  }

  /** Ten million keys in each of two groups, which delete every other row. */
  private static void equalityDeletes(Path location) throws IOException {
    Table table = repeat(location, FileFormat.PARQUET, 500_000, 2, 1);
    RowDelta delta = table.newRowDelta();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        for (long first = 0; first < 20_000_000; first += 2_000_000) {
          delta.addDeletes(IcebergDeletes.ids(table, task.file(), first, first + 2_000_000, 2));
        }
      }
    }
    delta.commit();
  }

  /** 1,000 columns, in a group of Parquet files and a group of Avro files. */
  private static void wide(Path location) throws IOException {
    List<Type> types =
        List.of(Types.LongType.get(), Types.DoubleType.get(), Types.StringType.get());
    Schema schema =
        new Schema(
            IntStream.range(0, 1000)
                .mapToObj(i -> Types.NestedField.optional(i + 1, "c" + i, types.get(i % 3)))
                .toList());
    Table table =
        new HadoopTables(Stores.configuration())
            .create(
                schema,
                PartitionSpec.builderFor(schema).identity("c0").build(),
                location.toString());
    AppendFiles append = table.newAppend();
    Random random = new Random(1);
    long part = 0;
    for (FileFormat format : List.of(FileFormat.PARQUET, FileFormat.AVRO)) {
      PartitionData partition = new PartitionData(table.spec().partitionType());
      partition.set(0, ++part);
      DataWriter<Record> writer = IcebergEvents.writer(table, format, partition);
      try (writer) {
        for (int rows = 0; rows < 4000; rows++) {
          Record row = GenericRecord.create(schema);
          for (int i = 0; i < row.size(); i++) {
            row.set(
                i,
                i == 0
                    ? (Object) part
                    : i % 3 == 0
                        ? (Object) random.nextLong()
                        : i % 3 == 1
                            ? (Object) random.nextDouble()
                            : "value " + random.nextInt(10 * i));
          }
          writer.write(row);
        }
      }
      for (int file = 0; file < 12; file++) {
        append.appendFile(copy(table, writer.toDataFile(), partition));
      }
    }
    append.commit();
  }

  /** Two buckets of 1,500 files whose keys all overlap, so small that all fit in memory. */
  private static void sortedRuns(Path location) throws Exception {
    FileStoreTable table =
        PaimonEvents.create(
            location,
            org.apache.paimon.schema.Schema.newBuilder()
                .column("part", DataTypes.INT())
                .column("id", DataTypes.BIGINT())
                .column("note", DataTypes.STRING())
                .partitionKeys("part")
                .primaryKey("part", "id")
                .option("bucket", "1")
                .option("write-only", "true"));
    StreamWriteBuilder builder = table.newStreamWriteBuilder();
    List<CommitMessage> messages = new ArrayList<>();
    try (StreamTableWrite write = builder.newWrite();
        StreamTableCommit commit = builder.newCommit()) {
      for (int run = 0; run < 1500; run++) {
        for (long id = run % 100; id < 100_000; id += 100) {
          for (int part = 0; part < 2; part++) {
            write.write(GenericRow.of(part, id, BinaryString.fromString("run " + run)));
          }
        }
        messages.addAll(write.prepareCommit(false, run));
      }
      commit.commit(1500, messages);
    }
  }

  /** A hard link stands in for a copy. Readers take an identity partition's value from metadata. */
  private static DataFile copy(Table table, DataFile model, StructLike partition)
      throws IOException {
    Path link =
        Path.of(
            table.location(),
            UUID.randomUUID() + "." + model.format().name().toLowerCase(Locale.ROOT));
    Files.createLink(link, Path.of(model.location()));
    return DataFiles.builder(table.spec())
        .copy(model)
        .withPath(link.toString())
        .withPartition(partition)
        .build();
  }
}

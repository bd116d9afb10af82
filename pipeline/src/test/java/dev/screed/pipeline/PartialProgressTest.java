package dev.screed.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.io.Stores;
import dev.screed.report.Report;
import dev.screed.table.TableRef;
import dev.screed.transforms.Progress;
import dev.screed.transforms.RunControl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A run on Flink dies with 60% of its bytes read. Each case starts a process, hence the tag. */
@Tag("external")
class PartialProgressTest {
  private static final int GROUPS = 60;
  private static final int KILLED = 137;

  @TempDir Path folder;

  /** Compacts a table in waves, and ends its process as a kill does. */
  static final class Victim {
    private Victim() {}

    public static void main(String[] args) throws IOException {
      System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
      RunControl control = RunControl.open();
      Executors.newSingleThreadScheduledExecutor()
          .scheduleAtFixedRate(
              () -> {
                List<Progress.Shard> shards = control.progress().shards();
                if (shards.stream().mapToLong(Progress.Shard::doneBytes).sum()
                    > 0.6 * shards.stream().mapToLong(Progress.Shard::plannedBytes).sum()) {
                  Runtime.getRuntime().halt(KILLED);
                }
              },
              0,
              1,
              TimeUnit.MILLISECONDS);
      new Launcher(
              PipelineOptionsFactory.fromArgs("--runner=FlinkRunner", "--parallelism=2").create(),
              null,
              null,
              control,
              new Launcher.Terms(true, Optional.empty(), Optional.empty()))
          .run(List.of(TableRef.path(args[0])), compact -> compact.withPartialProgress(true));
      System.exit(0);
    }
  }

  @Test
  @Timeout(600)
  void icebergRerunRewritesAtMostHalf() throws Exception {
    String location = folder.resolve("table").toString();
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "part", Types.IntegerType.get()),
            Types.NestedField.required(2, "id", Types.LongType.get()));
    PartitionSpec spec = PartitionSpec.builderFor(schema).identity("part").build();
    Table table = new HadoopTables(Stores.configuration()).create(schema, spec, location);
    AppendFiles append = table.newAppend();
    for (int file = 0; file < 2 * GROUPS; file++) {
      PartitionData partition = new PartitionData(spec.partitionType());
      partition.set(0, file / 2);
      DataWriter<Record> writer =
          new GenericFileWriterFactory.Builder(table)
              .build()
              .newDataWriter(
                  OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(),
                  spec,
                  partition);
      try (writer) {
        for (long id : new Random(file).longs(50 + file).toArray()) {
          writer.write(GenericRecord.create(schema).copy("part", file / 2, "id", id));
        }
      }
      append.appendFile(writer.toDataFile());
    }
    append.commit();

    killAndRerun(location, () -> IcebergRows.of(location));
  }

  @Test
  @Timeout(600)
  void paimonRerunRewritesAtMostHalfWithDeletionVectors() throws Exception {
    var location = new org.apache.paimon.fs.Path(folder.resolve("table").toString());
    new FileSystemSchemaManager(LocalFileIO.create(), location)
        .createTable(
            org.apache.paimon.schema.Schema.newBuilder()
                .column("id", DataTypes.BIGINT())
                .column("version", DataTypes.INT())
                .primaryKey("id")
                .options(
                    Map.of(
                        "bucket",
                        Integer.toString(GROUPS),
                        "deletion-vectors.enabled",
                        "true",
                        "deletion-vectors.merge-on-read",
                        "true",
                        "write-only",
                        "true"))
                .build());
    FileStoreTable table = FileStoreTableFactory.create(LocalFileIO.create(), location);
    for (int version = 0; version < 2; version++) {
      BatchWriteBuilder builder = table.newBatchWriteBuilder();
      try (BatchTableWrite write = builder.newWrite();
          BatchTableCommit commit = builder.newCommit()) {
        for (long id : new Random(version).longs(5000, 0, 10_000).toArray()) {
          write.write(GenericRow.of(id, version));
        }
        commit.commit(write.prepareCommit());
      }
    }

    killAndRerun(
        location.toString(),
        () -> {
          List<String> rows = new ArrayList<>();
          table
              .newRead()
              .createReader(table.newScan().plan())
              .forEachRemaining(row -> rows.add(row.getLong(0) + " " + row.getInt(1)));
          return rows.stream().sorted().toList();
        });
  }

  private void killAndRerun(String table, Callable<List<String>> rows) throws Exception {
    List<String> before = rows.call();
    long allBytes =
        Invocation.report(folder, "--table=" + table, "--dryRun").groups().stream()
            .mapToLong(Report.GroupRow::inputBytes)
            .sum();
    Path log = folder.resolve("log.txt");
    Process victim = Processes.start(Victim.class, log, table);
    try {
      assertThat(victim.waitFor()).as(Files.readString(log)).isEqualTo(KILLED);
    } finally {
      victim.destroyForcibly();
    }
    assertThat(rows.call()).isNotEmpty().isEqualTo(before);

    Report rerun = Invocation.report(folder, "--table=" + table);

    assertThat(rerun.totals().bytesRead()).isBetween(1L, allBytes / 2);
    assertThat(rerun.tables().get(0).after().files()).isEqualTo(GROUPS);
    assertThat(rows.call()).isEqualTo(before);
  }
}

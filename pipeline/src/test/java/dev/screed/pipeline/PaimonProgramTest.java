package dev.screed.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.ReportJson;
import dev.screed.report.Report;
import dev.screed.table.Distribution;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.ChannelComputer;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Paimon tables from the command line, on both runners. */
class PaimonProgramTest {
  private static final int SHARDS = 3;
  private static final int COMMITS = 5;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "DirectRunner, linear", "DirectRunner, size-aware-batch", "DirectRunner, cost-aware",
    "FlinkRunner, linear", "FlinkRunner, size-aware-batch", "FlinkRunner, cost-aware"
  })
  void eachBucketOfManySplitsHasExactlyOneWriter(String runner, String distribution)
      throws Exception {
    List<FileStoreTable> tables =
        List.of(table("keyed", "primary-key", "day,id"), table("ordered", "bucket-key", "id"));
    List<List<String>> before = tables.stream().map(PaimonProgramTest::rows).toList();
    Map<String, Long> bucketBytes = new HashMap<>();
    for (FileStoreTable table : tables) {
      assertThat(
              splits(table).stream()
                  .collect(
                      Collectors.groupingBy(
                          split -> name(table, split.partition(), split.bucket()),
                          Collectors.counting())))
          .hasSize(6)
          .allSatisfy((bucket, splits) -> assertThat(splits).isEqualTo(COMMITS));
      files(table)
          .forEach(
              file ->
                  bucketBytes.merge(
                      name(table, file.partition(), file.bucket()),
                      file.file().fileSize(),
                      Long::sum));
    }

    Report report =
        run(
            0,
            "--table=" + folder.resolve("keyed") + "," + folder.resolve("ordered"),
            "--runner=" + runner,
            "--distribution=" + distribution,
            "--shards=" + SHARDS,
            (runner.equals("FlinkRunner") ? "--parallelism=" : "--targetParallelism=") + SHARDS,
            "--rewriteAll",
            "--targetFileSize=8KB");

    assertThat(report.distribution().label()).isEqualTo(distribution);
    assertThat(report.groups()).extracting(Report.GroupRow::shard).contains(0, 1, 2);
    // Two pieces of one bucket would be a duplicate key here.
    assertThat(
            report.groups().stream()
                .collect(Collectors.toMap(PaimonProgramTest::name, Report.GroupRow::inputBytes)))
        .isEqualTo(bucketBytes);
    assertThat(tables.stream().map(PaimonProgramTest::rows)).isEqualTo(before);
    for (FileStoreTable table : tables) {
      // The files of one writer share a random part of their names.
      assertThat(
              files(table).stream()
                  .collect(
                      Collectors.groupingBy(
                          file -> name(table, file.partition(), file.bucket()),
                          Collectors.mapping(
                              file -> file.fileName().replaceFirst("-\\d+\\.parquet$", ""),
                              Collectors.toSet()))))
          .hasSize(6)
          .allSatisfy((bucket, writers) -> assertThat(writers).hasSize(1));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 7, 64})
  void linearGivesTheChannelThatPaimonGives(int shards) throws Exception {
    FileStoreTable table = table("keyed", "primary-key", "day,id");

    Report report =
        run(
            0,
            "--table=" + folder.resolve("keyed"),
            "--dryRun",
            "--distribution=linear",
            "--shards=" + shards);

    assertThat(
            report.groups().stream()
                .collect(Collectors.toMap(PaimonProgramTest::name, Report.GroupRow::shard)))
        .isEqualTo(
            files(table).stream()
                .collect(
                    Collectors.toMap(
                        file -> name(table, file.partition(), file.bucket()),
                        file -> ChannelComputer.select(file.partition(), file.bucket(), shards),
                        (one, same) -> one)));
  }

  @Test
  void preemptiveSplitsChangeNothingInThePlan() throws Exception {
    FileStoreTable table = table("keyed", "primary-key", "day,id");
    String[] plan = {
      "--table=" + folder.resolve("keyed"),
      "--dryRun",
      "--distribution=size-aware-batch",
      "--shards=" + SHARDS
    };
    Report fair = run(0, plan);

    table
        .schemaManager()
        .commitChanges(SchemaChange.setOption("scan.split-enumerator.mode", "preemptive"));
    Report preemptive = run(0, plan);

    assertThat(preemptive.distribution()).isEqualTo(Distribution.SIZE_AWARE_BATCH);
    assertThat(preemptive.groups()).hasSize(6).isEqualTo(fair.groups());
  }

  @Test
  void refusedTableEndsWithExitCodeTwo() throws Exception {
    schemas("unsorted").createTable(schema().option("clustering.incremental", "true").build());

    assertThat(run(2, "--table=" + folder.resolve("unsorted")).tables().get(0).error())
        .contains("no clustering.columns");
  }

  @Test
  void demoTurnsSkewedBucketsOfAvroIntoParquet() throws Exception {
    Report report = run(0, "--demo=paimon");

    Report.TableRow table = report.tables().get(0);
    FileUtil.fullyDelete(Path.of(table.table()).getParent().toFile());
    assertThat(table.kind()).isEqualTo("paimon");
    assertThat(
            List.of(table.before().avroFiles(), table.after().avroFiles(), table.after().files()))
        .containsExactly(48L, 0L, 8L);
    LongSummaryStatistics bytes =
        report.groups().stream().mapToLong(Report.GroupRow::inputBytes).summaryStatistics();
    assertThat(bytes.getMax()).isGreaterThan(5 * bytes.getMin());
  }

  private Report run(int exitCode, String... flags) throws IOException {
    Path report = folder.resolve("report.json");
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    PrintStream console = new PrintStream(output, true, UTF_8);
    int actual =
        new Program(console, console)
            .run(Stream.concat(Stream.of(flags), Stream.of("--report=" + report)).toList());
    assertThat(actual).as(output.toString(UTF_8)).isEqualTo(exitCode);
    return ReportJson.read(Files.readAllBytes(report));
  }

  private static Schema.Builder schema() {
    return Schema.newBuilder()
        .column("day", DataTypes.STRING())
        .column("id", DataTypes.BIGINT())
        .column("amount", DataTypes.BIGINT())
        .partitionKeys("day");
  }

  private SchemaManager schemas(String name) {
    return new FileSystemSchemaManager(
        LocalFileIO.create(), new org.apache.paimon.fs.Path(folder.resolve(name).toString()));
  }

  /** Two days of three buckets, one day ten times as heavy. Each file is a split of its own. */
  private FileStoreTable table(String name, String keyOption, String key) throws Exception {
    schemas(name)
        .createTable(
            schema()
                .options(
                    Map.of(
                        keyOption,
                        key,
                        "bucket",
                        "3",
                        "write-only",
                        "true",
                        "source.split.target-size",
                        "1b"))
                .build());
    FileStoreTable table =
        FileStoreTableFactory.create(
            LocalFileIO.create(), new org.apache.paimon.fs.Path(folder.resolve(name).toString()));
    Random random = new Random(1);
    for (long commit = 0; commit < COMMITS; commit++) {
      BatchWriteBuilder builder = table.newBatchWriteBuilder();
      try (BatchTableWrite write = builder.newWrite();
          BatchTableCommit committer = builder.newCommit()) {
        for (long id = commit * 2000; id < (commit + 1) * 2000; id++) {
          write.write(
              GenericRow.of(
                  BinaryString.fromString(id % 11 == 0 ? "2026-01-01" : "2026-01-02"),
                  id,
                  random.nextLong()));
        }
        committer.commit(write.prepareCommit());
      }
    }
    return table;
  }

  private static List<ManifestEntry> files(FileStoreTable table) {
    return table.store().newScan().plan().files();
  }

  private static List<DataSplit> splits(FileStoreTable table) {
    return table.newSnapshotReader().read().dataSplits();
  }

  private static List<String> rows(FileStoreTable table) {
    List<String> rows = new ArrayList<>();
    try {
      table
          .newRead()
          .createReader(table.newScan().plan())
          .forEachRemaining(
              row -> rows.add(row.getString(0) + " " + row.getLong(1) + " " + row.getLong(2)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows.stream().sorted().toList();
  }

  private static String name(FileStoreTable table, BinaryRow partition, int bucket) {
    return table.location().getName() + " day=" + partition.getString(0) + " " + bucket;
  }

  private static String name(Report.GroupRow group) {
    return Path.of(group.table()).getFileName() + " " + group.partition() + " " + group.bucket();
  }
}

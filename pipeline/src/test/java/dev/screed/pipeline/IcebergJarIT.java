package dev.screed.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The built jar, as a user runs it. */
class IcebergJarIT {
  @TempDir Path folder;

  @Test
  void tableOfAnotherWriterIsCompactedOnFlinkAndThenLeftAlone() throws Exception {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "name", Types.StringType.get()));
    String location = folder.resolve("my table").toString();
    // With Hadoop's own local file system, and so with its checksum files.
    Table table = new HadoopTables(new Configuration()).create(schema, location);
    for (FileFormat format : List.of(FileFormat.PARQUET, FileFormat.AVRO, FileFormat.ORC)) {
      IcebergRows.append(
          table,
          format,
          IntStream.range(0, 100)
              .mapToObj(
                  id -> GenericRecord.create(schema).copy("id", id, "name", format + "-" + id))
              .toList());
    }
    List<String> before = IcebergRows.of(location);

    Invocation first = Invocation.ofJar(folder, "--table=my table", "--runner=FlinkRunner");
    long snapshot = IcebergRows.load(location).currentSnapshot().snapshotId();
    Invocation second = Invocation.ofJar(folder, "--table=my table", "--runner=FlinkRunner");

    assertThat(first.exitCode()).as("%s", first).isZero();
    assertThat(first.out())
        .containsSubsequence(
            "before     3 files", "after      1 file", "shard 0", "Replaced 3 files with 1 file.");
    assertThat(first.err() + second.err()).isEmpty();
    assertThat(IcebergRows.of(location)).hasSize(300).isEqualTo(before);
    assertThat(second.exitCode()).isZero();
    assertThat(second.out()).contains("nothing was committed");
    assertThat(IcebergRows.load(location).currentSnapshot().snapshotId()).isEqualTo(snapshot);
  }

  @Test
  void demoRunsOnTheDirectRunnerWithNoNoise() throws Exception {
    Invocation run = Invocation.ofJar(folder, "--demo");

    assertThat(run.exitCode()).as("%s", run).isZero();
    assertThat(run.out()).contains("Replaced 48 files with 8 files.");
    assertThat(run.err()).startsWith("Building a sample table").hasLineCount(1);
  }
}

package dev.screed.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.pipeline.demo.DemoTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What people get wrong at the command line, against the built jar. */
class MistakesIT {
  private static final String STACK_FRAME = "\tat ";

  @TempDir static Path folder;
  private static List<Path> filesOfTheTable;

  @BeforeAll
  static void makeTables() throws IOException {
    DemoTable.ICEBERG.build(folder);
    Files.createDirectories(folder.resolve("delta/_delta_log"));
    Files.writeString(folder.resolve("delta/_delta_log/00000000000000000000.json"), "{}");
    filesOfTheTable = filesUnder(folder.resolve("events"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          --mode=full                                | No table is named
          /lake/events                               | --table=/lake/events
          --table=my table                           | Did you mean --table
          --table=/lake/my events                    | put quotes around
          -table events                              | Did you mean --table, with two hyphens?
          —table=events                              | Did you mean --table, with two hyphens?
          --tabel=events                             | Did you mean --table?
          --table                                    | --table needs a value
          --table=events --partition=                | --partition needs a value
          --table=events --inPlace=                  | --inPlace= has an empty value
          --table=events --demo                      | cannot go with --table
          --demo=piamon                              | Did you mean paimon?
          --table=events --mode=ful                  | major, full or none. Did you mean full?
          --table=events --mode=minor --mode=full    | given twice, as 'minor' and 'full'
          --table=events --distribution=size-aware   | Did you mean size-aware-batch?
          --table=events --outputFormat=avro         | must be parquet or orc
          --table=events --compression=zsdt          | Did you mean zstd?
          --table=events --shards=0                  | a whole number from 1
          --table=events --targetFileSize=512        | a size such as 512MB or 1.5GB, with its unit
          --table=events --maxRewriteBytes=1,5GB     | --maxRewriteBytes is '1,5GB'
          --table=events --maxCommits=3              | --partialProgress. Add that flag
          --table=events --rewriteAll=maybe          | true or false
          --table=events --partitionIdleTime=2       | a time such as 90m
          --table=events --partitionIdleTime=1M      | a time such as 90m
          --table=events --partition=dt=x,hh=03      | --partition=dt=x/hh=03
          --table=events --partition=day=9..1        | Write the lower value first
          --table=events --buckets=a-b               | --buckets=0-7
          --table=events --tableOption=key           | key=value
          --table=events --rewriteAllAvor            | Did you mean --rewriteAllAvro?
          --table=events --no-fast-paths             | Did you mean --fastPaths=false?
          --table=events --where=day=1               | Did you mean --partition?
          --table=events --paralelism=4              | Did you mean --parallelism?
          --table=events --flinkMaster=127.0.0.1:1   | Add --runner=flink
          --table=events --runner=flnk               | Did you mean flink?
          --table=events --runner=SparkRunner        | Add -Pspark to the Maven command
          --table=events --runner=flink --parallelism=x | --parallelism is 'x', and must be a whole number
          --table=events --streaming=maybe           | Beam does not accept --streaming=maybe
          --table=events --report=a --htmlReport=./a | Give each its own file
          --table=events --report=/dev/null/run.json | Cannot write the report /dev/null/run.json
          --table=events --htmlReport=events         | Cannot write the HTML report
          --table=nowhere://a/b                      | no file system for nowhere://a/b
          --table=evnets                             | /events? Nothing
          --table=events --sortBy=amonut             | Did you mean amount?
          --table=events --sortBy=day --zOrderBy=a,b | --zOrderBy
          --table=delta --inPlace                    | Delta Lake
          --table=events --branch=audit              | audit
          --table=db.t --catalog=missing.properties  | Cannot read the catalog file
          """)
  void mistakeIsRefusedInOneParagraph(String line, String cause) throws Exception {
    Invocation run = Invocation.ofJar(folder, line.split(" "));

    assertThat(run.exitCode()).as("%s", run).isEqualTo(2);
    assertThat(run.err())
        .startsWith("error: ")
        .contains(cause)
        .doesNotContain(STACK_FRAME, "Exception")
        .endsWith(" Nothing was changed.\n")
        .hasLineCount(1);
    assertThat(run.out()).isEmpty();
    assertThat(filesUnder(folder.resolve("events"))).isEqualTo(filesOfTheTable);
  }

  @Test
  void verboseAddsTheStackTrace() throws Exception {
    Invocation run = Invocation.ofJar(folder, "--table=events", "--mode=ful", "--verbose");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(STACK_FRAME).endsWith("Nothing was changed.\n");
  }

  private static List<Path> filesUnder(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files.sorted().toList();
    }
  }
}

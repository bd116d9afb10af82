package dev.screed.benchmarks.harness;

import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Collectors;

/** A compactor in the race. */
public enum Contender {
  SPARK("Spark"),
  DUCKDB("DuckDB"),
  PAIMON("Paimon on Flink"),
  BASELINE("Baseline"),
  SCREED("Screed"),
  SCREED_ON_FLINK("Screed on Flink");

  /** What a run used, the files that the table's rows are in after it, and its changelog. */
  public record Run(Programs.Ended process, LiveFiles outputs, LiveFiles changelog) {
    /** Starts with the number of the table's rows and a bar. */
    public String digest() throws IOException, InterruptedException {
      return outputs.digest()
          + (changelog.all().isEmpty() ? "" : ", changelog " + changelog.digest());
    }

    public long bytes() {
      return outputs.bytes() + changelog.bytes();
    }
  }

  /** Largest groups first, and enough at once to keep both cores busy. */
  private static final String REWRITE =
      "CALL lake.system.rewrite_data_files(table => 'lake.`%s`', options => map('min-input-files',"
          + " '2', 'rewrite-job-order', 'bytes-desc', 'max-concurrent-file-group-rewrites', '5'))";

  private static final String COPY =
      "COPY (FROM %s) TO '%s' (FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 3, FIELD_IDS"
          + " 'auto');%n";

  private final String label;

  Contender(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  public Run compact(TableRef table) throws IOException, InterruptedException {
    Path copies = TableFolder.emptyFolder("race-copies");
    Programs.Ended process =
        switch (this) {
          case SPARK -> Programs.spark(REWRITE.formatted(Path.of(table.name()).getFileName()));
          case DUCKDB -> Programs.duckDb(copyEachGroup(LiveFiles.of(table), copies));
          case PAIMON -> Programs.paimonOnFlink(table.name());
          case BASELINE -> Programs.baseline("--table=" + table.name());
          case SCREED -> Programs.screed("--table=" + table.name());
          case SCREED_ON_FLINK -> Programs.screed("--table=" + table.name(), "--runner=flink");
        };
    return new Run(
        process,
        this == DUCKDB ? LiveFiles.in(copies) : LiveFiles.of(table),
        LiveFiles.changelogOf(table));
  }

  private static String copyEachGroup(LiveFiles inputs, Path folder) {
    return inputs.byGroup().values().stream()
        .map(
            files ->
                COPY.formatted(
                    LiveFiles.scan(files), folder.resolve(UUID.randomUUID() + ".parquet")))
        .collect(Collectors.joining());
  }
}

package dev.screed.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.benchmarks.lakes.SmallTables;
import dev.screed.benchmarks.lakes.SqlLake;
import dev.screed.benchmarks.servers.Postgres;
import dev.screed.engine.ReportJson;
import dev.screed.report.Report;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The small form of the benchmark {@code Warehouse}. */
@Tag("external")
class PostgresWarehouseTest {
  private static final String DATABASE = "lake";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"iceberg", "paimon"})
  void thirtyTablesAreMaintainedOverTenConnectionsAndThenLeftAlone(String format) throws Exception {
    try (Postgres postgres = new Postgres();
        SqlLake lake = SqlLake.of(format, postgres, DATABASE, folder)) {
      SmallTables tables = new SmallTables(lake, 30);

      tables.checkMaintained(maintain(postgres, tables));
      tables.checkLeftAlone(maintain(postgres, tables));
    }
  }

  private Report maintain(Postgres postgres, SmallTables tables) throws Exception {
    Path report = folder.resolve("report.json");
    Postgres.Watched<Jar.Run> run =
        postgres.watch(DATABASE, () -> Jar.run(Map.of(), tables.flags(report)));

    assertThat(run.result().exitCode()).as(run.result().output()).isZero();
    assertThat(run.mostConnections()).isBetween(1, 10);
    return ReportJson.read(Files.readAllBytes(report));
  }
}

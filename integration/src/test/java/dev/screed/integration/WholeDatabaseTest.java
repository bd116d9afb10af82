package dev.screed.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.contract.TableFixture;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.TableRef;
import dev.screed.testing.Runs;
import dev.screed.transforms.Compact;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("external")
class WholeDatabaseTest {
  @TempDir Path folder;

  @Test
  void icebergTablesAreCompactedOnceEachAndTheRestIsNamed() throws Exception {
    IcebergLake lake = IcebergLake.hive(folder);
    List<TableFixture> tables = List.of(lake.filled("one"), lake.filled("two"));
    String db = lake.database();
    ((ViewCatalog) lake.catalog())
        .buildView(TableIdentifier.of(db, "recent"))
        .withSchema(new Schema(Types.NestedField.required(1, "id", Types.LongType.get())))
        .withDefaultNamespace(Namespace.of(db))
        .withQuery("spark", "select id from one")
        .create();
    addPlainHiveTable(db, "one", lake.location());
    Compact compact = Compact.tables(lake.ref("*"), lake.ref("two"));

    Report planned = Runs.expect(Status.PLANNED, compact.withDryRun(true));
    Report report = Runs.expect(Status.COMPACTED, compact);

    assertThat(planned.groups())
        .extracting(Report.GroupRow::table)
        .containsExactlyInAnyOrder(db + ".one", db + ".two");
    assertThat(report.tables())
        .extracting(Report.TableRow::table)
        .containsExactlyInAnyOrder(db + ".one", db + ".two");
    assertThat(report.skippedTables())
        .containsExactlyInAnyOrder(
            new Report.SkippedTable(db + ".recent", "view"),
            new Report.SkippedTable(db + ".plain", "other-format"));
    assertThat(report.warnings()).isEmpty();
    for (TableFixture table : tables) {
      assertThat(table.liveFiles()).hasSize(1);
      assertThat(table.rows()).hasSize(20);
    }
  }

  @Test
  void paimonLeavesOutAPlainHiveTableAndSaysSo() throws Exception {
    PaimonLake lake = PaimonLake.hive(folder);
    lake.filled("one");
    addPlainHiveTable(lake.database(), "one", lake.location());

    Report report = Runs.expect(Status.COMPACTED, Compact.tables(lake.ref("*")));

    assertThat(report.tables()).hasSize(1);
    assertThat(report.skippedTables())
        .containsExactly(new Report.SkippedTable(lake.database() + ".plain", "other-format"));
  }

  @Test
  void patternTakesWhatItMatchesAndIsRefusedIfThatIsNothing() throws Exception {
    for (Lake lake :
        List.of(
            IcebergLake.hadoop(folder, folder + "/iceberg"),
            PaimonLake.fileSystem(folder, folder + "/paimon"))) {
      TableRef misspelt = TableRef.inCatalog(lake.file().toString(), lake.database() + "x.*");

      assertThat(Runs.refusal(Compact.tables(lake.ref("*")))).contains("matches no");
      assertThat(Runs.refusal(Compact.tables(misspelt)))
          .contains("Did you mean " + lake.database() + "?");

      lake.filled("events");
      TableFixture orders = lake.filled("orders");
      assertThat(Runs.refusal(Compact.tables(lake.ref("x*")))).contains("matches no");
      assertThat(Runs.expect(Status.COMPACTED, Compact.tables(lake.ref("ev*"))).tables())
          .extracting(Report.TableRow::table)
          .containsExactly(lake.database() + ".events");
      assertThat(orders.liveFiles()).hasSize(2);
    }
  }

  private static void addPlainHiveTable(String database, String model, String place)
      throws Exception {
    HiveMetaStoreClient hive = Servers.hive().client();
    var table = hive.getTable(database, model);
    table.setTableName("plain");
    table.setParameters(new HashMap<>());
    table.getSd().setLocation(place + "/plain");
    table.getSd().setInputFormat("org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat");
    table.getSd().setOutputFormat("org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat");
    table
        .getSd()
        .getSerdeInfo()
        .setSerializationLib("org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe");
    hive.createTable(table);
    hive.close();
  }
}

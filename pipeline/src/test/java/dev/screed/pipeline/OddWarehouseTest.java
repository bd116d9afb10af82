package dev.screed.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.pipeline.demo.PaimonSample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a pattern meets in a warehouse that people have used for years. */
public class OddWarehouseTest {
  @TempDir Path folder;
  private SmallWarehouse lake;

  /** Its user may not list the namespace {@code db.hr}. */
  public static final class GuardedCatalog extends HadoopCatalog {
    @Override
    public List<TableIdentifier> listTables(Namespace namespace) {
      if (namespace.equals(Namespace.of("db", "hr"))) {
        throw new ForbiddenException("Ask the owner");
      }
      return super.listTables(namespace);
    }
  }

  @BeforeEach
  void createWarehouse() throws IOException {
    lake = new SmallWarehouse(folder);
  }

  @Test
  void copyOfATablesFolderIsRefusedAndTheOriginalKeepsItsRows() throws IOException {
    lake.create("orders", 2, Map.of("history.expire.max-snapshot-age-ms", "0"));
    lake.copy("orders", "orders_backup");
    List<String> rows = lake.rows("orders");

    Invocation run = lake.run("--maintain", "--exclude=db.orders");

    assertThat(lake.rows("orders")).isEqualTo(rows);
    assertThat(run.err()).contains("db.orders_backup", "copied or moved");
  }

  @Test
  void icebergTableWithADotInItsNameIsRefusedUntilItIsExcluded() throws IOException {
    lake.create("v1.2", 0);
    lake.create("plain", 0);

    Invocation run = lake.run();

    assertThat(run.out()).contains("1 refused, 1 healthy\n");
    assertThat(run.err()).contains("db.v1.2", "has a dot", "--exclude");
    assertThat(lake.run("--exclude=db.v1.2").exitCode()).isZero();
  }

  @Test
  void paimonDatabaseWithADotInItsNameIsRefused() throws Exception {
    PaimonSample.build(folder + "/paimon/shop.eu.db/orders");
    Path catalog =
        Files.write(
            folder.resolve("paimon.properties"),
            List.of("format=paimon", "warehouse=" + folder.resolve("paimon")));

    assertThat(Invocation.of("--catalog=" + catalog, "--table=*.*").err())
        .contains("shop.eu.orders", "has a dot");
  }

  @Test
  void namespaceThatCannotBeListedKeepsItsTimesAndIsQuietOnceExcluded() throws IOException {
    lake.create("plain", 0);
    Files.createDirectories(lake.folderOf("hr"));
    lake.configure("catalog-impl=" + GuardedCatalog.class.getName());
    String time = "screed_table_last_success_timestamp_seconds{table=\"db.%s\"} 7";
    Path metrics =
        Files.write(
            folder.resolve("screed.prom"),
            List.of(time.formatted("hr.pay"), time.formatted("dropped")));

    assertThat(lake.run("--metrics=" + metrics, "--exclude=db.hr.old_*").err())
        .contains("db.hr", "Ask the owner");
    assertThat(metrics).content().contains(time.formatted("hr.pay")).doesNotContain("dropped");

    assertThat(lake.run("--metrics=" + metrics, "--exclude=db.hr.*", "--quiet"))
        .isEqualTo(new Invocation(0, "", ""));
    assertThat(metrics).content().doesNotContain("hr.pay");
  }
}

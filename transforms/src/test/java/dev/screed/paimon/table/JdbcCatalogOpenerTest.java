package dev.screed.paimon.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.Settings;
import dev.screed.engine.TableKinds;
import dev.screed.paimon.PaimonTable;
import dev.screed.table.TableRef;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What opening a JDBC catalog does to its database. */
class JdbcCatalogOpenerTest {
  @TempDir Path folder;

  @Test
  void missingSqliteFileIsNotCreated() {
    assertThatThrownBy(() -> TableKinds.pin(0, ref("db.t"), Settings.builder().build()))
        .hasMessageContaining("catalog.db");

    assertThat(database()).doesNotExist();
  }

  @Test
  void databaseWithNoCatalogIsRefusedAndStaysEmpty() throws Exception {
    Files.createFile(database());

    assertThatThrownBy(() -> TableKinds.pin(0, ref("db.t"), Settings.builder().build()))
        .hasMessageContaining("holds no Paimon catalog");

    assertThat(database()).isEmptyFile();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void dryRunAddsNoSqlTableAndARealRunCommits(boolean olderCatalog) throws Exception {
    createTableOfTwoFiles();
    PaimonTable.create(folder.resolve("db.db/unregistered"), PaimonTable.Kind.UNAWARE);
    if (olderCatalog) {
      try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database());
          Statement statement = connection.createStatement()) {
        statement.execute("DROP TABLE paimon_views");
      }
    }
    byte[] before = Files.readAllBytes(database());
    Settings dryRun = Settings.builder().dryRun(true).build();

    assertThat(TableKinds.members(ref("db.*")).tables()).containsExactly("db.t");
    assertThat(TableKinds.pin(0, ref("db.t"), dryRun).pin().snapshotId()).isEqualTo("2");
    new Steps(ref("db.t"), dryRun.toBuilder());
    assertThatThrownBy(() -> TableKinds.pin(0, ref("db.unregistered"), dryRun))
        .hasMessageContainingAll("has no Paimon table", "catalog-key");

    assertThat(database()).hasBinaryContent(before);
    Steps steps = new Steps(ref("db.t"), Settings.builder().rewriteAll(true));
    assertThat(steps.commit(steps.rewrite()).snapshotIds()).containsExactly("3");
  }

  @Test
  void catalogWithALockKeepsItAndBlocksNoOtherWriter() throws Exception {
    createTableOfTwoFiles();
    TableRef named = ref("db.t");
    Files.writeString(Path.of(named.catalog()), "\nlock.enabled=true", StandardOpenOption.APPEND);

    // The first creates the table of locks, and the second finds it.
    for (int opening = 0; opening < 2; opening++) {
      try (LoadedPaimonTable table =
          LoadedPaimonTable.load(named, "main", Settings.builder().build())) {
        assertThat(table.environment().lockFactory()).isNotNull();
      }
    }
    Steps.compact(named, Settings.builder().rewriteAll(true));

    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database());
        Statement statement = connection.createStatement()) {
      assertThat(statement.executeUpdate("DELETE FROM paimon_tables")).isOne();
    }
  }

  private void createTableOfTwoFiles() throws Exception {
    Options options =
        Options.fromMap(
            Map.of(
                "metastore",
                "jdbc",
                "uri",
                "jdbc:sqlite:" + database(),
                "warehouse",
                folder.toString()));
    try (Catalog catalog = CatalogFactory.createCatalog(CatalogContext.create(options))) {
      Identifier name = Identifier.create("db", "t");
      catalog.createDatabase("db", false);
      catalog.createTable(name, Schema.newBuilder().column("id", DataTypes.INT()).build(), false);
      for (int id = 0; id < 2; id++) {
        PaimonTable.write((FileStoreTable) catalog.getTable(name), List.of(PaimonTable.row(id)));
      }
    }
  }

  private Path database() {
    return folder.resolve("catalog.db");
  }

  private TableRef ref(String name) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("catalog.properties"),
            "format=paimon\nmetastore=jdbc\nlock.enabled=true\nuri=jdbc:sqlite:%s\nwarehouse=%s"
                .formatted(database(), folder));
    return TableRef.inCatalog(file.toString(), name);
  }
}

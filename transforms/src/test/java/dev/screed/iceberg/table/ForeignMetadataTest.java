package dev.screed.iceberg.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.Settings;
import dev.screed.iceberg.IcebergKind;
import dev.screed.iceberg.TestCatalog;
import dev.screed.iceberg.TestTable;
import dev.screed.report.Report;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import dev.screed.testing.Runs;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.DataFiles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Iceberg view of another format's table is never changed. */
class ForeignMetadataTest {
  @TempDir Path folder;

  private static void touch(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    Files.createFile(file);
  }

  private static void assertRefused(TableRef table, String format) {
    assertThatThrownBy(() -> new IcebergKind().pin(table, Settings.builder().build()))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("the Iceberg view of a " + format + " table");
  }

  @ParameterizedTest
  @CsvSource({
    "schema/schema-0, Paimon",
    "_delta_log/00000000000000000000.json, Delta Lake",
    "_delta_log/_last_checkpoint, Delta Lake",
    ".hoodie/hoodie.properties, Hudi"
  })
  void viewIsRefusedByNameAndByPathAndAPatternSkipsIt(String sign, String format)
      throws IOException {
    TestCatalog catalog = new TestCatalog(folder, folder);
    TestTable view = catalog.create("view", Map.of());
    catalog.create("own", Map.of());
    TestTable byPath = TestTable.partitioned(folder, 2);
    touch(Path.of(view.table().location(), sign));
    touch(Path.of(byPath.table().location(), sign));

    assertRefused(view.ref(), format);
    assertRefused(TableRef.path(view.table().location()), format);
    assertRefused(byPath.ref(), format);
    Report all = Runs.run(Compact.tables(TableRef.inCatalog(view.ref().catalog(), "db.*")));
    assertThat(all.tables()).map(Report.TableRow::table).containsExactly("db.own");
    assertThat(all.skippedTables())
        .containsExactly(new Report.SkippedTable("db.view", "other-format"));
  }

  @Test
  void viewWithALocationOfItsOwnIsKnownByWhereItsFilesLie() throws IOException {
    Path paimon = folder.resolve("paimon");
    TestTable view =
        new TestCatalog(folder, folder)
            .create("view", Map.of("write.metadata.path", folder + "/elsewhere"));
    view.add("a", DataFormat.PARQUET, 1);
    view.table()
        .newOverwrite()
        .deleteFile(view.dataFiles().get(0))
        .addFile(
            DataFiles.builder(TestTable.BY_PART)
                .copy(view.dataFiles().get(0))
                .withPath(paimon + "/part=a/bucket-0/data-1.parquet")
                .build())
        .commit();
    assertThat(new IcebergKind().pin(view.ref(), Settings.builder().build())).isNotNull();

    touch(paimon.resolve("schema/schema-0"));

    assertRefused(view.ref(), "Paimon");
  }
}

package dev.screed.paimon.mergetree;

import static dev.screed.paimon.PaimonTable.VECTORS;
import static dev.screed.paimon.PaimonTable.deletion;
import static dev.screed.paimon.PaimonTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.Settings;
import dev.screed.model.ChangeSet;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.table.Mode;
import dev.screed.testing.Steps;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Modes and special shapes of primary-key tables. */
class KeyedTablesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"MINOR, 2", "MAJOR, 1"})
  void minorAndMajorWaitForPaimonsTrigger(Mode mode, int runsAfter) throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY);
    table.append("a", 2000);
    table.screed();
    for (long id = 0; id < 3; id++) {
      table.write(row("a", id, 0L, "changed"));
    }
    assertThat(table.plan(table.settings().mode(mode)).selected()).isEmpty();
    table.write(row("a", 5L, 0L, "changed"));
    table.write(deletion("a", 9L, 0L, null));

    table.screedKeepingRows(table.settings().mode(mode));

    assertThat(table.rows()).hasSize(1999);
    assertThat(table.entries()).hasSize(runsAfter);
  }

  @Test
  void fullMergeLeavesNoVectorEvenOnALargeFileThatOverlapsNothing() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, VECTORS, "target-file-size=8kb");
    table.append("a", 500);
    table.screed();
    table.write(deletion("a", 9L, 0L, null));
    table.screed(table.settings().mode(Mode.MINOR));
    assertThat(table.filesWithVectors()).hasSize(1);
    table.append("a", 5);

    table.screedKeepingRows(table.settings());

    assertThat(table.filesWithVectors()).isEmpty();
    assertThat(table.latest().totalRecordCount()).isEqualTo(504);
  }

  @Test
  void rescaledPartitionKeepsItsNumberOfBuckets() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, "bucket=2");
    table.append("old", 20);
    table.append("old", 20);
    table.alter(SchemaChange.setOption("bucket", "3"));
    table.append("new", 20);
    table.append("new", 20);

    table.screedKeepingRows(table.settings());

    assertThat(table.entries())
        .extracting(entry -> entry.partition().getString(0) + " " + entry.totalBuckets())
        .containsExactlyInAnyOrder("old 2", "old 2", "new 3", "new 3", "new 3");
  }

  @Test
  void keyThatMovedToAnotherPartitionIsThereOnce() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.CROSS_PARTITION);
    table.write(row("a", 1L, 1L, "stays"), row("a", 2L, 2L, "moves"));
    // What Paimon's bucket assigner emits for a key that it finds in another partition.
    table.write(deletion("a", 2L, 2L, "moves"), row("b", 2L, 3L, "moved"));

    table.screedKeepingRows(table.settings());

    assertThat(table.rows()).containsExactly("+I[a, 1, 1, stays]", "+I[b, 2, 3, moved]");
  }

  @Test
  void expiredRecordsAreDroppedAsByPaimon() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder,
            Kind.FIXED_KEY,
            "record-level.expire-time=1d",
            "record-level.time-field=amount");
    table.write(row("a", 1L, 1000L, "old"), row("a", 2L, Instant.now().getEpochSecond(), "fresh"));

    table.screed();

    assertThat(table.rows()).singleElement().asString().contains("fresh");
    assertThat(table.plan(table.settings()).selected()).isEmpty();
  }

  @Test
  void renamedRetypedAndDroppedColumnsAreMergedUnderTheNewSchema() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, "merge-engine=partial-update");
    table.append("a", 5);
    table.alter(SchemaChange.renameColumn("amount", "total"), SchemaChange.dropColumn("note"));
    table.alter(
        SchemaChange.updateColumnType("total", DataTypes.STRING()),
        SchemaChange.addColumn("note", DataTypes.INT()));
    table.write(row("a", 1L, null, 7));

    table.screedKeepingRows(table.settings());

    assertThat(table.entries()).singleElement().matches(entry -> entry.file().schemaId() == 2);
  }

  @Test
  void paimonsMergeOfManyRunsSpillsWhereItIsToldAndCleansUp() throws Exception {
    PaimonTable table = PaimonTable.create(folder.resolve("table"), Kind.FIXED_KEY);
    for (long i = 0; i < 6; i++) {
      table.write(row("a", 0L, i, "first"), row("a", 9L, i, "last"));
    }
    Path blocked = Files.createFile(folder.resolve("not a folder"));
    Path spill = folder.resolve("spill");
    Settings.Builder spilling =
        table.settings().fastPaths(false).tableOptions(Map.of("sort-spill-threshold", "2"));

    assertThatThrownBy(() -> table.screed(spilling.spillDir(blocked.toString())))
        .hasMessageContaining("withSpillDir()");
    table.screedKeepingRows(spilling.spillDir(spill.toString()));

    assertThat(spill).isEmptyDirectory();
    assertThat(table.load().options()).doesNotContainKey("sort-spill-threshold");
  }

  @Test
  void tuningTheTriggerDoesNotMoveTheTopLevel() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY);
    table.append("a", 5);
    table.append("a", 5);

    table.screedKeepingRows(
        table
            .settings()
            .mode(Mode.MAJOR)
            .tableOptions(Map.of("num-sorted-run.compaction-trigger", "1")));

    assertThat(table.entries()).extracting(ManifestEntry::level).containsExactly(5);
  }

  @Test
  void workerNeedsNoManifest() throws Exception {
    PaimonTable table = PaimonTable.create(folder.resolve("table"), Kind.DYNAMIC_KEY, VECTORS);
    table.append("a", 500);
    table.screed();
    table.write(row("a", 1L, 1L, "changed"));
    table.screed(table.settings().mode(Mode.MINOR));
    table.write(row("a", 2L, 1L, "changed"));
    List<String> before = table.rows();
    Steps steps = table.plan(table.settings().mode(Mode.MINOR));

    Files.move(table.folder().resolve("manifest"), folder.resolve("away"));
    List<ChangeSet> groups = steps.rewrite();
    Files.move(folder.resolve("away"), table.folder().resolve("manifest"));

    assertThat(steps.commit(groups).snapshotIds()).hasSize(1);
    assertThat(table.rowsAsRead()).containsExactlyInAnyOrderElementsOf(before);
  }
}

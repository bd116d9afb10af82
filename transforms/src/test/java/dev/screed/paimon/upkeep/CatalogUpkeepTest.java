package dev.screed.paimon.upkeep;

import static dev.screed.paimon.upkeep.WarehouseTable.KEEP_ONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.engine.TableKinds;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.io.LocalFiles;
import dev.screed.paimon.table.LoadedPaimonTable;
import dev.screed.paimon.table.PaimonPin;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.FileInventory;
import dev.screed.spi.PinnedTable;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import dev.screed.table.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.partition.PartitionStatistics;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.TableSnapshot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The upkeep of tables whose catalog does more than find them. */
class CatalogUpkeepTest {
  private static final Identifier NAME = Identifier.create("db", "t");

  @TempDir Path folder;

  private final List<Object> told = new ArrayList<>();

  @Test
  void metastoreDropsThePartitionsAndADryRunForetellsItsSnapshots() throws Exception {
    WarehouseTable lake = withAnExpiredPartition("metastore.partitioned-table=true");
    Catalog metastore =
        new FileSystemCatalog(new LocalFiles(), new org.apache.paimon.fs.Path(folder.toString())) {
          @Override
          public void dropPartitions(Identifier name, List<Map<String, String>> partitions)
              throws TableNotExistException {
            told.addAll(partitions);
            super.dropPartitions(name, partitions);
          }
        };
    var catalog =
        new CatalogEnvironment(NAME, null, () -> metastore, null, null, null, false, true);

    List<UpkeepResult> planned = maintain(lake, catalog, true);
    assertThat(told).isEmpty();
    List<UpkeepResult> done = maintain(lake, catalog, false);

    assertThat(told)
        .containsExactly(Map.of("part", "2001-01-01"), Map.of("part", "2001-01-01.done"));
    assertThat(done.get(0).snapshotIds()).containsExactly("3", "4");
    assertThat(done)
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("bytes")
        .isEqualTo(planned);
    assertThat(lake.partitions()).containsExactly("2999-01-01");
  }

  @Test
  void catalogThatKeepsTheCurrentSnapshotMakesEachCommitAndNoneInADryRun() throws Exception {
    WarehouseTable lake = withAnExpiredPartition("");
    Catalog owner =
        new FileSystemCatalog(new LocalFiles(), new org.apache.paimon.fs.Path(folder.toString())) {
          private Snapshot current = lake.table().latest();

          @Override
          public Optional<TableSnapshot> loadSnapshot(Identifier name) {
            return Optional.of(new TableSnapshot(current, 0, 0, 0, 0));
          }

          @Override
          public boolean commitSnapshot(
              Identifier name,
              String uuid,
              String base,
              Snapshot next,
              List<PartitionStatistics> statistics) {
            Uncheck.run(
                () -> Files.writeString(lake.at("snapshot/snapshot-" + next.id()), next.toJson()));
            Uncheck.run(() -> lake.load().snapshotManager().commitLatestHint(next.id()));
            current = next;
            return told.add(next.id());
          }
        };
    var catalog = new CatalogEnvironment(NAME, null, () -> owner, null, null, null, true, false);

    maintain(lake, catalog, true);
    assertThat(told).isEmpty();
    maintain(lake, catalog, false);

    assertThat(told).containsExactly(3L, 4L);
    assertThat(lake.snapshotIds()).containsExactly(4L);
    assertThat(lake.partitions()).containsExactly("2999-01-01");
    FileInventory inventory = new PaimonInventory(view(lake, catalog, false));
    // Only the catalog knows the table's snapshot now.
    Files.delete(lake.at("snapshot/snapshot-4"));
    assertThat(inventory.roots().references())
        .isNotEmpty()
        .allMatch(root -> root.id().startsWith("snapshot 4 "));
  }

  private WarehouseTable withAnExpiredPartition(String option) throws Exception {
    WarehouseTable lake =
        WarehouseTable.create(
            folder, PaimonTable.Kind.UNAWARE, KEEP_ONE, "partition.expiration-time=30d", option);
    lake.table().append("2001-01-01", 1);
    lake.table().append("2999-01-01", 1);
    return lake;
  }

  private static List<UpkeepResult> maintain(
      WarehouseTable lake, CatalogEnvironment catalog, boolean dryRun) throws IOException {
    List<UpkeepResult> results = new ArrayList<>();
    for (UpkeepTask task : new PaimonUpkeep(view(lake, catalog, dryRun)).offered()) {
      results.add(task.work().run());
    }
    return results;
  }

  private static PaimonTableView view(
      WarehouseTable lake, CatalogEnvironment catalog, boolean dryRun) throws IOException {
    Settings settings =
        Settings.builder().mode(Mode.NONE).maintain(true).dryRun(dryRun).build().startingNow();
    PinnedTable pinned = TableKinds.pin(0, lake.ref(), settings);
    var loaded = new LoadedPaimonTable(new LocalFiles(), lake.load().location(), catalog, null);
    return new PaimonTableView(
        loaded, pinned, RecordCodec.decode(PaimonPin.class, pinned.pin().state()), settings);
  }
}

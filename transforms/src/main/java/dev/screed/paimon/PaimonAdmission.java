package dev.screed.paimon;

import static java.util.Objects.requireNonNullElse;

import dev.screed.config.RequestedOrder;
import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.paimon.commit.IcebergView;
import dev.screed.paimon.format.LegacyOrcInstants;
import dev.screed.paimon.table.CompactionSchedule;
import dev.screed.paimon.table.LoadedPaimonTable;
import dev.screed.paimon.table.PaimonPin;
import dev.screed.paimon.table.PaimonRowOrder;
import dev.screed.paimon.table.PaimonSnapshots;
import dev.screed.paimon.table.RunOptions;
import dev.screed.paimon.table.UnsupportedTables;
import dev.screed.paimon.upkeep.WriteOnlyHousekeeping;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.TableAdmission;
import dev.screed.spi.TablePin;
import dev.screed.spi.TableWishes;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.SnapshotManager;

/** Decides whether a table can be compacted safely, and pins it if so. */
final class PaimonAdmission {
  /** A catalog that names folders by ids is the only trace that one leaves in a table's files. */
  private static final Pattern REST_FOLDER =
      Pattern.compile("/db-[-0-9a-f]{36}(\\.db)?/tbl-[-0-9a-f]{36}$");

  private PaimonAdmission() {}

  static TablePin pin(TableRef ref, Settings given) throws IOException {
    String branch = requireNonNullElse(given.branch(), Identifier.DEFAULT_MAIN_BRANCH);
    try (LoadedPaimonTable loaded = LoadedPaimonTable.load(ref, branch, given)) {
      // The snapshot comes first, so that none of its files is newer than the schema.
      SnapshotManager snapshots =
          new SnapshotManager(
              loaded.io(), loaded.location(), branch, loaded.environment().snapshotLoader(), null);
      Snapshot snapshot = snapshots.latestSnapshot();
      TableSchema own = latestSchema(new TableAdmission(ref, given), loaded, branch);
      TableWishes wishes = TableWishes.of(own.options(), given, LegacyOrcInstants.ZONE_KEY);
      Settings settings = wishes.applyTo(given);
      TableAdmission admission = new TableAdmission(ref, settings);
      checkCommitRoute(admission, loaded);
      if (LoadedPaimonTable.catalogCommits(loaded.environment())) {
        checkCatalogKnowsAll(ref, snapshots);
      }
      String snapshotId = snapshot == null ? null : Long.toString(snapshot.id());
      admission.logSnapshot("Paimon", branch, snapshotId);
      UnsupportedTables.checkSchema(ref, own);

      RunOptions run = RunOptions.of(ref, own, branch, settings);
      TableSchema schema = own.copy(run.options());
      FileStoreTable table = validated(ref, loaded, schema);
      if (snapshot != null) {
        UnsupportedTables.checkSnapshot(ref, table, snapshot);
      }
      List<String> warnings = new ArrayList<>();
      if (settings.rewritesData()) {
        if (snapshot != null) {
          UnsupportedTables.checkListsAreWhole(table, snapshot);
        }
        admitRewrite(admission, table);
        warnings.addAll(run.policy().warningsFor(run.format()));
      }
      // A dry run refuses what the real run would.
      if (settings.toBuilder().dryRun(false).build().mayCommit()) {
        IcebergView.admit(ref, table);
      }
      warnings.addAll(WriteOnlyHousekeeping.leftUndone(table.coreOptions(), settings));
      String snapshotJson = snapshot == null ? null : snapshot.toJson();
      PaimonPin state = new PaimonPin(branch, snapshotJson, schema.toString(), run.format());
      // A rollback lets a snapshot's id be used again, but not its list.
      String version = own.id() + " " + (snapshot == null ? "" : snapshot.deltaManifestList());
      boolean goesByClock = CompactionSchedule.goesByClock(table.coreOptions());
      return new TablePin(
          snapshotId,
          version,
          null,
          goesByClock,
          table.coreOptions().partitionExpireTime() != null,
          run.policy(),
          wishes,
          warnings,
          RecordCodec.encode(state));
    }
  }

  private static void admitRewrite(TableAdmission admission, FileStoreTable table) {
    RequestedOrder order =
        PaimonRowOrder.of(admission.ref(), table, admission.settings().ordering());
    PaimonRowOrder.columns(admission.ref(), table, order);
    admission.logOrder(
        order.isGiven()
            ? order.columns().stream().map(RequestedOrder.Column::name).toList()
            : table.schema().trimmedPrimaryKeys());
    checkRivalVectors(admission.ref(), table, admission.settings());
  }

  private static void checkCommitRoute(TableAdmission admission, LoadedPaimonTable loaded)
      throws IOException {
    TableRef ref = admission.ref();
    if (!loaded.environment().supportsVersionManagement()
        && REST_FOLDER.matcher(loaded.location().toString()).find()) {
      throw new Refusal(
          "%s lies in a folder that a REST catalog named. That catalog keeps the table's current snapshot, and would not learn of this commit. Give TableRef.inCatalog(FILE, db.name), with metastore=rest in that file."
              .formatted(ref.name()));
    }
    if (admission.needsAtomicCommits() && !loaded.commitsAtomically()) {
      throw new Refusal(
          "%s is on a store with no atomic rename, where two commits can erase each other. Use a catalog that locks (TableRef.inCatalog(), with lock.enabled=true), or the REST catalog that manages the table. If no REST catalog does, and nothing else writes to the table, add withNoOtherWriters(true)."
              .formatted(ref.name()));
    }
  }

  /** A commit by path leaves a file where the catalog's next snapshot must go. */
  static void checkCatalogKnowsAll(TableRef ref, SnapshotManager snapshots) {
    Snapshot stored = snapshots.latestSnapshotFromFileSystem();
    if (stored == null || !PaimonSnapshots.isOfAnyRun(stored)) {
      return;
    }
    Long known = snapshots.latestSnapshotId();
    if (known != null && known < stored.id()) {
      throw new Refusal(
          "The catalog of %s knows snapshot %d, but a run of Screed went on to %d without it, so the table's writers may be unable to commit. If that run is still going, wait for it. Else, if %s exists, move LATEST and the later snapshots out of its folder. If it has expired, move nothing, and have the catalog take the newest as current."
              .formatted(ref.name(), known, stored.id(), snapshots.snapshotPath(known)));
    }
  }

  /** Only without buckets does Paimon check that a new deletion vector's file is still live. */
  private static void checkRivalVectors(TableRef ref, FileStoreTable table, Settings settings) {
    if (settings.noOtherWriters() || !table.coreOptions().deletionVectorsEnabled()) {
      return;
    }
    boolean keyed = !table.primaryKeys().isEmpty();
    // With postponed buckets no writer compacts, so none marks a row.
    if (keyed
        && !table.coreOptions().writeOnly()
        && table.bucketMode() != BucketMode.POSTPONE_MODE) {
      throw new Refusal(
          "%s has deletion vectors and is not write-only, so its writers mark rows in the files that they know. If one does that to a file that Screed has replaced, Paimon accepts it, and deleted or updated rows come back. Set write-only=true on the table and restart its writers, or stop them and add withNoOtherWriters(true)."
              .formatted(ref.name()));
    }
    if (!keyed && table.bucketMode() != BucketMode.BUCKET_UNAWARE) {
      throw new Refusal(
          "%s is an append table with fixed buckets and deletion vectors. If a DELETE, UPDATE or MERGE marks rows in a file that Screed has replaced, Paimon accepts it, and the rows stay. Run Screed while no such statement runs, and add withNoOtherWriters(true)."
              .formatted(ref.name()));
    }
  }

  private static TableSchema latestSchema(
      TableAdmission admission, LoadedPaimonTable loaded, String branch) throws IOException {
    Optional<TableSchema> schema =
        new FileSystemSchemaManager(loaded.io(), loaded.location(), branch).latest();
    if (schema.isPresent()) {
      return schema.get();
    }
    Stream<String> others =
        Stream.of(loaded.io().listStatus(new Path(loaded.location(), "branch")))
            .map(folder -> folder.getPath().getName().replaceFirst("^branch-", ""));
    throw admission.noBranch(
        branch, Stream.concat(Stream.of(Identifier.DEFAULT_MAIN_BRANCH), others));
  }

  private static FileStoreTable validated(
      TableRef ref, LoadedPaimonTable loaded, TableSchema schema) {
    try {
      return loaded.with(schema, loaded.io());
    } catch (RuntimeException e) {
      throw new Refusal(
          "Paimon does not accept %s with these settings: %s Check withTableOptions() and withOutputFormat()."
              .formatted(ref.name(), Failure.describe(e)),
          e);
    }
  }
}

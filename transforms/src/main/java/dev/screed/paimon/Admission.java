package dev.screed.paimon;

import static java.util.Objects.requireNonNullElse;

import dev.screed.table.Failure;
import dev.screed.table.Nearest;
import dev.screed.table.Pin;
import dev.screed.table.RecordCodec;
import dev.screed.table.Refusal;
import dev.screed.table.Settings;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.SnapshotManager;

/** Decides whether a table can be compacted safely, and pins it if so. */
final class Admission {
  private Admission() {}

  static Pin pin(TableRef ref, Settings settings) throws IOException {
    String branch = requireNonNullElse(settings.branch(), Identifier.DEFAULT_MAIN_BRANCH);
    try (LoadedTable loaded = LoadedTable.load(ref, branch)) {
      if (!settings.noOtherWriters() && !settings.dryRun() && !loaded.commitsAtomically()) {
        throw new Refusal(
            "%s is on a store with no atomic rename, where two commits can erase each other. Use a catalog that locks (--catalog, with lock.enabled=true) or a REST catalog, or add --noOtherWriters if nothing else writes to it."
                .formatted(ref.name()));
      }
      // The snapshot comes first, so that none of its files is newer than the schema.
      Snapshot snapshot =
          new SnapshotManager(
                  loaded.io(),
                  loaded.location(),
                  branch,
                  loaded.environment().snapshotLoader(),
                  null)
              .latestSnapshot();
      TableSchema own = latestSchema(ref, loaded, branch);
      Unsupported.checkSchema(ref, own);

      RunOptions run = RunOptions.of(ref, own, branch, settings);
      TableSchema schema = own.copy(run.options());
      FileStoreTable table = validated(ref, loaded, schema);
      RowOrder.columns(ref, table, settings.ordering());
      if (snapshot != null) {
        Unsupported.checkSnapshot(ref, table, snapshot);
      }
      List<String> warnings = new ArrayList<>(run.policy().warningsFor(run.format()));
      warnings.addAll(Housekeeping.leftUndone(table.coreOptions(), settings));
      warnings.addAll(CompactingWriters.warnings(table, settings));
      return new Pin(
          snapshot == null ? null : Long.toString(snapshot.id()),
          run.policy(),
          warnings,
          RecordCodec.encode(
              new PinnedState(
                  branch,
                  snapshot == null ? null : snapshot.toJson(),
                  schema.toString(),
                  run.format())));
    }
  }

  private static TableSchema latestSchema(TableRef ref, LoadedTable loaded, String branch)
      throws IOException {
    Optional<TableSchema> schema =
        new FileSystemSchemaManager(loaded.io(), loaded.location(), branch).latest();
    if (schema.isPresent()) {
      return schema.get();
    }
    List<String> branches =
        Stream.concat(
                Stream.of(Identifier.DEFAULT_MAIN_BRANCH),
                Stream.of(loaded.io().listStatus(new Path(loaded.location(), "branch")))
                    .map(folder -> folder.getPath().getName().replaceFirst("^branch-", "")))
            .sorted()
            .toList();
    throw new Refusal(
        "%s has no branch '%s'. Its branches are %s.%s"
            .formatted(ref.name(), branch, branches, Nearest.hint(branch, branches)));
  }

  private static FileStoreTable validated(TableRef ref, LoadedTable loaded, TableSchema schema) {
    try {
      return loaded.with(schema, loaded.io());
    } catch (RuntimeException e) {
      throw new Refusal(
          "Paimon does not accept %s with these settings: %s Check --tableOption and --outputFormat."
              .formatted(ref.name(), Failure.describe(e)),
          e);
    }
  }
}

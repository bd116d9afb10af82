package dev.screed.iceberg.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.screed.commit.CommitLoop.Rejection;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergPin;
import dev.screed.io.ParallelRequests;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.table.Outcome;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** Finds the groups that another writer has got to first, from the manifests that have changed. */
public record IcebergConflicts(Table table, IcebergPin state) {

  /**
   * A file's entry in a manifest. Deletion vectors may share a file, so their data file counts too.
   */
  private record Entry(String location, @Nullable String dataFile) {
    static Entry of(LiveFile file) {
      return new Entry(file.location(), null);
    }

    static Entry of(ContentFile<?> file) {
      return new Entry(
          file.location(),
          file instanceof DeleteFile delete && ContentFileUtil.isDV(delete)
              ? delete.referencedDataFile()
              : null);
    }

    static Stream<Entry> withDeletes(LiveFile file) {
      return Stream.concat(
          Stream.of(of(file)),
          file.deletes().stream()
              .map(
                  delete ->
                      new Entry(
                          delete.location(),
                          DeleteFileHandle.isVector(delete) ? file.location() : null)));
    }
  }

  /** Outputs that were planned before an upgrade to version 3 do not carry the rows' ids. */
  boolean gainedRowIds(Snapshot head) {
    return !state.rowLineage() && head.firstRowId() != null;
  }

  /** Those whose writer may have failed for it: an input, or a delete file of one, has gone. */
  public Set<Group> overtaken(Snapshot head, List<ChangeSet> groups) {
    Set<Entry> gone =
        gone(
            head,
            groups.stream().flatMap(group -> group.inputs().stream()).flatMap(Entry::withDeletes));
    Predicate<LiveFile> changed = input -> Entry.withDeletes(input).anyMatch(gone::contains);
    return groups.stream()
        .filter(group -> gainedRowIds(head) || group.inputs().stream().anyMatch(changed))
        .map(ChangeSet::group)
        .collect(toSet());
  }

  /** For a writer that drops a file from its manifests and leaves no entry that says so. */
  Map<Group, Rejection> removedUnseen(Snapshot head, List<ChangeSet> groups) {
    Set<Entry> removed =
        gone(head, groups.stream().flatMap(group -> group.inputs().stream()).map(Entry::of));
    Map<Group, Rejection> rejected = new HashMap<>();
    for (ChangeSet group : groups) {
      SortedSet<String> gone =
          group.inputs().stream()
              .map(Entry::of)
              .filter(removed::contains)
              .map(Entry::location)
              .collect(Collectors.toCollection(TreeSet::new));
      if (!gone.isEmpty()) {
        String why =
            "Another writer removed %s, by snapshot %d at the latest. %s"
                .formatted(gone.first(), head.snapshotId(), RivalCommit.RERUN_WITHOUT_IT);
        rejected.put(group.group(), new Rejection(Outcome.CONFLICTED, why, true, gone));
      }
    }
    return rejected;
  }

  /**
   * An entry of the pinned snapshot can only have gone with its manifest, and is then in no new
   * one.
   */
  private Set<Entry> gone(Snapshot head, Stream<Entry> pinned) {
    Set<Entry> missing = pinned.collect(Collectors.toCollection(HashSet::new));
    Set<ManifestFile> now = new HashSet<>(head.allManifests(table.io()));
    Snapshot pin = table.snapshot(requireNonNull(state.snapshotId()));
    if (pin != null) {
      List<ManifestFile> before = pin.allManifests(table.io());
      missing.retainAll(
          liveIn(before.stream().filter(one -> !now.contains(one)).toList(), missing));
      before.forEach(now::remove);
    }
    missing.removeAll(liveIn(List.copyOf(now), missing));
    return missing;
  }

  private Set<Entry> liveIn(List<ManifestFile> manifests, Set<Entry> wanted) {
    return wanted.isEmpty()
        ? Set.of()
        : Uncheck.get(() -> ParallelRequests.map(manifests, one -> liveIn(one, wanted))).stream()
            .flatMap(List::stream)
            .collect(toSet());
  }

  private List<Entry> liveIn(ManifestFile manifest, Set<Entry> wanted) throws IOException {
    try (CloseableIterable<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
                .select(List.of(DataFile.FILE_PATH.name()))
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      return StreamSupport.stream(files.spliterator(), false)
          .map(Entry::of)
          .filter(wanted::contains)
          .toList();
    }
  }
}

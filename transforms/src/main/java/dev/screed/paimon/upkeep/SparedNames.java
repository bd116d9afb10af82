package dev.screed.paimon.upkeep;

import dev.screed.paimon.upkeep.ManifestNames.ListFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/**
 * The files that an expiry must leave although Paimon would delete them. Branches share files, and
 * Paimon looks only at the one that it runs on. They are read before the first deletion, if any.
 */
final class SparedNames implements Predicate<String> {
  private final Set<String> spared = ConcurrentHashMap.newKeySet();
  private final FileStoreTable table;
  private final boolean ownChangelogs;
  private boolean known;

  private SparedNames(FileStoreTable table, boolean ownChangelogs) {
    this.table = table;
    this.ownChangelogs = ownChangelogs;
  }

  static SparedNames ofOtherBranches(FileStoreTable table) {
    return new SparedNames(table, false);
  }

  /** When Paimon deletes a tag, it also overlooks the long-lived changelogs of the tag's branch. */
  static SparedNames ofOtherBranchesAndChangelogs(FileStoreTable table) {
    return new SparedNames(table, true);
  }

  @Override
  public synchronized boolean test(String name) {
    if (!known) {
      try {
        read(new ManifestNames(table));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      known = true;
    }
    return spared.contains(name);
  }

  private void read(ManifestNames names) throws IOException {
    String own = table.coreOptions().branch();
    for (BranchHistory branch : BranchHistory.readAll(table, name -> !name.equals(own))) {
      Map<Long, Snapshot> current = branch.snapshots().tailMap(branch.earliestId());
      for (Snapshot snapshot : current.values()) {
        addMetadata(names, snapshot);
        boolean follows = current.containsKey(snapshot.id() - 1);
        addFiles(
            names,
            follows ? names.list(ListFile.deltaOf(snapshot)) : names.dataManifests(snapshot));
        // A branch's first snapshot shares its changelog, unless that had expired before the fork.
        addListUnlessGone(names, ListFile.changelogOf(snapshot));
      }
      for (Snapshot tag : branch.tags()) {
        addMetadata(names, tag);
        addFiles(names, names.dataManifests(tag));
      }
      addChangelogs(names, branch.changelogs());
    }
    if (ownChangelogs) {
      addChangelogs(names, BranchHistory.changelogsOf(table, own, Set.of()));
    }
  }

  private void addMetadata(ManifestNames names, Snapshot snapshot) throws IOException {
    spared.add(snapshot.baseManifestList());
    spared.add(snapshot.deltaManifestList());
    names.dataManifests(snapshot).forEach(manifest -> ManifestNames.namesOf(manifest, spared::add));
    if (snapshot.indexManifest() != null && spared.add(snapshot.indexManifest())) {
      names
          .indexFiles(snapshot.indexManifest())
          .forEach(entry -> spared.add(entry.indexFile().fileName()));
    }
    if (snapshot.statistics() != null) {
      spared.add(snapshot.statistics());
    }
  }

  /** Where a table produces no changelog files, its readers stream what each commit added. */
  private void addChangelogs(ManifestNames names, List<Snapshot> changelogs) throws IOException {
    boolean produced =
        table.coreOptions().changelogProducer() != CoreOptions.ChangelogProducer.NONE;
    for (Snapshot changelog : changelogs) {
      addListUnlessGone(names, ListFile.changelogOf(changelog));
      if (!produced) {
        addListUnlessGone(names, ListFile.deltaOf(changelog));
        // The changelog's own expiry reads these.
        ListFile base = ListFile.baseOf(changelog);
        names.unlessGone(base.name(), name -> addList(names, base));
      }
    }
  }

  private void addListUnlessGone(ManifestNames names, @Nullable ListFile list) throws IOException {
    if (list != null) {
      names.unlessGone(
          list.name(),
          name -> {
            for (ManifestFileMeta manifest : addList(names, list)) {
              names.unlessGone(manifest.fileName(), there -> addFiles(names, List.of(manifest)));
            }
          });
    }
  }

  private List<ManifestFileMeta> addList(ManifestNames names, ListFile list) throws IOException {
    List<ManifestFileMeta> manifests = names.list(list);
    spared.add(list.name());
    manifests.forEach(manifest -> ManifestNames.namesOf(manifest, spared::add));
    return manifests;
  }

  private void addFiles(ManifestNames names, List<ManifestFileMeta> manifests) throws IOException {
    names.liveEntries(manifests, entry -> ManifestNames.namesOf(entry, spared::add));
  }
}

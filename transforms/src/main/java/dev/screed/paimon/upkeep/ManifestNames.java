package dev.screed.paimon.upkeep;

import dev.screed.error.FailureCauses;
import dev.screed.io.ParallelRequests;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.hadoop.util.functional.ConsumerRaisingIOE;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.IndexManifestFile;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFile;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.manifest.ManifestList;
import org.apache.paimon.manifest.ProjectedManifestEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.CloseableIterator;
import org.jspecify.annotations.Nullable;

/** Reads the names of files from a table's manifests, and no statistics. Threads may share it. */
final class ManifestNames {
  private static final ProjectedManifestEntry.Projection NAMES = namesOnly();

  /** A file is added and deleted under one of these. It may come back under another. */
  private record Placed(String name, int level, List<String> extras, @Nullable String external) {
    static Placed of(ManifestEntry entry) {
      return new Placed(
          entry.fileName(), entry.level(), List.copyOf(entry.extraFiles()), entry.externalPath());
    }
  }

  private final FileStoreTable table;
  private final ManifestFile manifests;
  private final ManifestList lists;
  private final IndexManifestFile indexes;

  ManifestNames(FileStoreTable table) {
    this.table = table;
    this.manifests = table.store().manifestFileFactory().create();
    this.lists = table.store().manifestListFactory().create();
    this.indexes = table.store().indexManifestFileFactory().create();
  }

  private static ProjectedManifestEntry.Projection namesOnly() {
    RowType entry = ManifestEntry.MANIFEST_ROW_TYPE;
    RowType file =
        DataFileMeta.SCHEMA.project(
            DataFileMeta.FILE_NAME,
            DataFileMeta.LEVEL,
            DataFileMeta.EXTRA_FILES,
            DataFileMeta.EXTERNAL_PATH);
    return ProjectedManifestEntry.Projection.create(
        new RowType(
            false,
            List.of(
                entry.getField("_KIND"),
                entry.getField("_PARTITION"),
                entry.getField("_BUCKET"),
                entry.getField("_FILE").newType(file))));
  }

  /** A data file and its indexes. */
  static void namesOf(ManifestEntry entry, Consumer<String> names) {
    names.accept(entry.fileName());
    entry.extraFiles().forEach(names);
  }

  /** A manifest and its sidecars. */
  static void namesOf(ManifestFileMeta manifest, Consumer<String> names) {
    names.accept(manifest.fileName());
    if (manifest.extraFiles() != null) {
      manifest.extraFiles().forEach(names);
    }
  }

  List<ManifestFileMeta> list(String name) throws IOException {
    return lists.readWithIOException(name);
  }

  /** Those of the base list, and then those of the delta. */
  List<ManifestFileMeta> dataManifests(Snapshot snapshot) throws IOException {
    List<ManifestFileMeta> all = new ArrayList<>(list(snapshot.baseManifestList()));
    all.addAll(list(snapshot.deltaManifestList()));
    return all;
  }

  List<IndexManifestEntry> indexFiles(String indexManifest) throws IOException {
    return indexes.readWithIOException(indexManifest);
  }

  /** An entry is good only during the call that takes it. */
  void entries(String manifest, Consumer<ManifestEntry> each) throws IOException {
    try (CloseableIterator<ProjectedManifestEntry> entries = manifests.scan(manifest, NAMES)) {
      entries.forEachRemaining(each);
    } catch (IOException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  /** The files that these add and do not delete again. Several threads call {@code each}. */
  void liveEntries(List<ManifestFileMeta> all, Consumer<ManifestEntry> each) throws IOException {
    Map<Placed, AtomicInteger> deletions = new ConcurrentHashMap<>();
    forEach(
        all.stream().filter(manifest -> manifest.numDeletedFiles() > 0).toList(),
        FileKind.DELETE,
        entry ->
            deletions
                .computeIfAbsent(Placed.of(entry), key -> new AtomicInteger())
                .incrementAndGet());
    forEach(
        all,
        FileKind.ADD,
        entry -> {
          AtomicInteger left = deletions.isEmpty() ? null : deletions.get(Placed.of(entry));
          if (left == null || left.decrementAndGet() < 0) {
            each.accept(entry);
          }
        });
  }

  private void forEach(List<ManifestFileMeta> all, FileKind kind, Consumer<ManifestEntry> each)
      throws IOException {
    ParallelRequests.map(
        all,
        manifest -> {
          entries(
              manifest.fileName(),
              entry -> {
                if (entry.kind() == kind) {
                  each.accept(entry);
                }
              });
          return manifest;
        });
  }

  /** Reads a file of the manifest folder that Paimon may rightly have deleted. */
  void unlessGone(String name, ConsumerRaisingIOE<String> read) throws IOException {
    try {
      read.accept(name);
    } catch (IOException | RuntimeException e) {
      Path file = table.store().pathFactory().toManifestFilePath(name);
      if (!FailureCauses.areMissingFile(e) || table.fileIO().exists(file)) {
        throw e;
      }
    }
  }
}

package dev.screed.paimon.upkeep;

import dev.screed.columnar.avro.AvroBlocks;
import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.io.ParallelRequests;
import dev.screed.io.ReadBuffer;
import dev.screed.io.SeekableSource;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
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
import org.apache.paimon.utils.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads the names of files from a table's manifests, and no statistics. Threads may share it.
 * Paimon's readers take a file that is cut short for one that has ended, so that is checked here.
 */
final class ManifestNames {
  private static final ProjectedManifestEntry.Projection NAMES = namesOnly();

  /** A file is added and deleted under one of these. It may come back under another. */
  private record Placed(String name, int level, List<String> extras, @Nullable String external) {
    static Placed of(ManifestEntry entry) {
      return new Placed(
          entry.fileName(), entry.level(), List.copyOf(entry.extraFiles()), entry.externalPath());
    }
  }

  /** A manifest list, with its size if the snapshot records that. */
  record ListFile(String name, @Nullable Long bytes) {
    static ListFile baseOf(Snapshot snapshot) {
      return new ListFile(snapshot.baseManifestList(), snapshot.baseManifestListSize());
    }

    static ListFile deltaOf(Snapshot snapshot) {
      return new ListFile(snapshot.deltaManifestList(), snapshot.deltaManifestListSize());
    }

    static @Nullable ListFile changelogOf(Snapshot snapshot) {
      String name = snapshot.changelogManifestList();
      return name == null ? null : new ListFile(name, snapshot.changelogManifestListSize());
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

  static long entryCountOf(ManifestFileMeta manifest) {
    return manifest.numAddedFiles() + manifest.numDeletedFiles();
  }

  List<ManifestFileMeta> list(ListFile list) throws IOException {
    return lists.readWithIOException(list.name(), checkWhole(list.name(), list.bytes()));
  }

  /** Those of the base list, and then those of the delta. */
  List<ManifestFileMeta> dataManifests(Snapshot snapshot) throws IOException {
    List<ManifestFileMeta> all = new ArrayList<>(list(ListFile.baseOf(snapshot)));
    all.addAll(list(ListFile.deltaOf(snapshot)));
    return all;
  }

  List<IndexManifestEntry> indexFiles(String indexManifest) throws IOException {
    return indexes.readWithIOException(indexManifest, checkWhole(indexManifest, null));
  }

  /** An entry is good only during the call that takes it. */
  void entries(String manifest, long recorded, Consumer<ManifestEntry> each) throws IOException {
    long read = 0;
    try (CloseableIterator<ProjectedManifestEntry> entries = manifests.scan(manifest, NAMES)) {
      for (; entries.hasNext(); read++) {
        each.accept(entries.next());
      }
    } catch (IOException | RuntimeException e) {
      if (ExceptionUtils.findThrowable(e, EOFException.class).isPresent()) {
        checkWhole(manifest, null);
      }
      throw e;
    } catch (Exception e) {
      throw new IOException(e);
    }
    if (read < recorded) {
      throw cutShort(manifest);
    }
  }

  /** For the lists that Paimon itself is about to read. It copes with one that is gone. */
  void checkLists(List<Snapshot> snapshots) throws IOException {
    ParallelRequests.map(
        snapshots.stream()
            .flatMap(one -> Stream.of(ListFile.baseOf(one), ListFile.deltaOf(one)))
            .toList(),
        list -> {
          unlessGone(list.name(), name -> checkWhole(name, list.bytes()));
          return list;
        });
  }

  /** Returns the size of a file of the manifest folder. */
  long checkWhole(String name, @Nullable Long recorded) throws IOException {
    Path file = pathOf(name);
    if (recorded != null) {
      long size = table.fileIO().getFileSize(file);
      if (size < recorded) {
        throw cutShort(name);
      }
      return size;
    }
    byte[] content;
    try (InputStream in = table.fileIO().newInputStream(file)) {
      content = in.readAllBytes();
    }
    ReadBuffer buffer = new ReadBuffer();
    buffer.attach(SeekableSource.of(name, content));
    try {
      for (AvroBlocks blocks = new AvroBlocks(buffer); blocks.next(); ) {
        // Each step checks that a block ends in the file's marker.
      }
    } catch (RuntimeException e) {
      throw cutShort(name);
    }
    return content.length;
  }

  private Failure cutShort(String name) {
    return new Failure(
        "%s is cut short or damaged, so the files that it names are not known. Restore it, and run again."
            .formatted(pathOf(name)));
  }

  private Path pathOf(String name) {
    return table.store().pathFactory().toManifestFilePath(name);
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
              entryCountOf(manifest),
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
      if (!FailureCauses.areMissingFile(e) || table.fileIO().exists(pathOf(name))) {
        throw e;
      }
    }
  }
}

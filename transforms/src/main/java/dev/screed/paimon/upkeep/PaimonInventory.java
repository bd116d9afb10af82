package dev.screed.paimon.upkeep;

import dev.screed.error.Failure;
import dev.screed.paimon.io.PaimonStoreFiles;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.paimon.upkeep.ManifestNames.ListFile;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.FileInventory;
import dev.screed.spi.FileInventory.Role;
import dev.screed.spi.ListedFile;
import dev.screed.spi.StreamingWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.util.functional.ConsumerRaisingIOE;
import org.apache.paimon.Snapshot;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.FileStorePathFactory;
import org.jspecify.annotations.Nullable;

/**
 * What a Paimon table refers to, on all its branches. It always reads the store itself.
 *
 * <p>An expiry deletes data files before their snapshot, and manifests go on naming files that are
 * long gone. So only the files of a branch's latest snapshot must exist. Lists and manifests must
 * be readable, except where Paimon deletes them while it keeps what names them.
 */
public final class PaimonInventory implements FileInventory {
  /** Which of the lists and manifests of a root must exist. */
  enum RootKind {
    /** All. The files that it holds must exist too. */
    LATEST,
    /** All. */
    SNAPSHOT,
    /** All but its changelog, which goes when the snapshot that it was copied from expires. */
    COPY,
    /**
     * Only its changelog, if it has one. The rest may go with its snapshot, or with a tag of it.
     */
    CHANGELOG,
    /** None. It has expired, and only its own file could not be deleted. */
    EXPIRED
  }

  record Root(
      RootKind kind,
      ListFile base,
      ListFile delta,
      @Nullable ListFile changelog,
      @Nullable String index,
      @Nullable String statistics) {}

  record Manifest(String name, long entries, boolean ofIndexes, boolean mayBeGone) {}

  private final FileStoreTable table;
  private final PaimonStoreFiles store;
  private @Nullable ManifestNames names;
  private @Nullable PaimonFileRoles roles;

  public PaimonInventory(PaimonTableView view) {
    this.table = view.table();
    this.store = new PaimonStoreFiles(table.fileIO(), table.location());
  }

  @Override
  public Optional<String> objection() {
    return table.snapshotManager().latestSnapshotId() != null
        ? Optional.empty()
        : Optional.of(
            "No orphans were removed: the table has no snapshot. If its snapshots have been lost,"
                + " every file would look like an orphan. Run again after its first commit.");
  }

  @Override
  public String root() {
    return table.location().toString();
  }

  @Override
  public void list(String folder, Consumer<ListedFile> files, Consumer<String> subfolders)
      throws IOException {
    store.list(folder, files, subfolders);
  }

  @Override
  public Role roleOf(String path) {
    return roles().of(path);
  }

  @Override
  public void delete(List<ListedFile> files, DeletedFiles tally) throws IOException {
    store.delete(files, tally);
  }

  @Override
  public Roots roots() throws IOException {
    Set<Reference> references = new LinkedHashSet<>();
    List<StreamingWriter> writers = new ArrayList<>();
    for (BranchHistory branch : BranchHistory.readAll(table, name -> true)) {
      if (branch.latest() != null) {
        references.add(reference(RootKind.LATEST, branch.latest()));
      } else if (!branch.snapshots().isEmpty()
          || branch.name().equals(table.coreOptions().branch())) {
        throw new Failure(
            "the branch %s of %s has no current snapshot, so its files cannot be told from orphans. Run again, and if that persists, restore its snapshots."
                .formatted(branch.name(), root()));
      }
      branch
          .snapshots()
          .values()
          .forEach(one -> references.add(reference(kindOf(one, branch), one)));
      branch.tags().forEach(one -> references.add(reference(RootKind.COPY, one)));
      branch.changelogs().forEach(one -> references.add(reference(RootKind.CHANGELOG, one)));
      writers.addAll(BranchHistory.writersOf(branch.snapshots().values().stream()));
    }
    // A branch begins with a copy of a snapshot, whose writer has gone on elsewhere.
    Map<String, StreamingWriter> lastByName = new TreeMap<>();
    Comparator<StreamingWriter> age = Comparator.comparingLong(StreamingWriter::committedMillis);
    writers.forEach(writer -> lastByName.merge(writer.name(), writer, BinaryOperator.maxBy(age)));
    return new Roots(List.copyOf(references), List.of(), List.copyOf(lastByName.values()));
  }

  /** A branch's first snapshot may come from a tag, by a fork or by a rollback. */
  private static RootKind kindOf(Snapshot snapshot, BranchHistory branch) {
    if (snapshot.id() < branch.earliestId()) {
      return RootKind.EXPIRED;
    }
    return branch.snapshots().containsKey(snapshot.id() - 1) ? RootKind.SNAPSHOT : RootKind.COPY;
  }

  /** After a rollback, a snapshot's number stands for other files. */
  private static Reference reference(RootKind kind, Snapshot snapshot) {
    Root root =
        new Root(
            kind,
            ListFile.baseOf(snapshot),
            ListFile.deltaOf(snapshot),
            ListFile.changelogOf(snapshot),
            snapshot.indexManifest(),
            snapshot.statistics());
    Bytes payload = RecordCodec.encode(root);
    String id =
        "snapshot %d [%s]".formatted(snapshot.id(), UUID.nameUUIDFromBytes(payload.toArray()));
    return new Reference(id, payload);
  }

  @Override
  public void readRoot(
      Reference reference, Reached files, BiConsumer<String, Supplier<Bytes>> manifests)
      throws IOException {
    Root root = RecordCodec.decode(Root.class, reference.payload());
    RootKind kind = root.kind();
    if (kind == RootKind.LATEST) {
      requireFilesOf(root, files);
      return;
    }
    boolean partial = kind == RootKind.CHANGELOG || kind == RootKind.EXPIRED;
    readList(root.base(), partial, files, manifests);
    readList(root.delta(), partial, files, manifests);
    if (root.changelog() != null) {
      boolean mayBeGone = kind == RootKind.COPY || kind == RootKind.EXPIRED;
      readList(root.changelog(), mayBeGone, files, manifests);
    }
    if (root.index() != null) {
      files.optional(root.index());
      handOn(new Manifest(root.index(), 0, true, partial), manifests);
    }
    if (root.statistics() != null) {
      files.optional(root.statistics());
    }
  }

  private void readList(
      ListFile list,
      boolean mayBeGone,
      Reached files,
      BiConsumer<String, Supplier<Bytes>> manifests)
      throws IOException {
    files.optional(list.name());
    read(
        list.name(),
        mayBeGone,
        name -> {
          for (ManifestFileMeta manifest : names().list(list)) {
            ManifestNames.namesOf(manifest, files::optional);
            long entries = ManifestNames.entryCountOf(manifest);
            handOn(new Manifest(manifest.fileName(), entries, false, mayBeGone), manifests);
          }
        });
  }

  /** That one root may do without a manifest must not excuse it for another. */
  private static void handOn(Manifest manifest, BiConsumer<String, Supplier<Bytes>> manifests) {
    String id = manifest.mayBeGone() ? manifest.name() + " if it exists" : manifest.name();
    manifests.accept(id, () -> RecordCodec.encode(manifest));
  }

  @Override
  public void readManifest(Reference reference, Reached files) throws IOException {
    Manifest manifest = RecordCodec.decode(Manifest.class, reference.payload());
    read(
        manifest.name(),
        manifest.mayBeGone(),
        name -> {
          if (manifest.ofIndexes()) {
            names().indexFiles(name).forEach(entry -> files.optional(entry.indexFile().fileName()));
          } else {
            names()
                .entries(
                    name,
                    manifest.entries(),
                    entry -> ManifestNames.namesOf(entry, files::optional));
          }
        });
  }

  private void read(String name, boolean mayBeGone, ConsumerRaisingIOE<String> reading)
      throws IOException {
    if (mayBeGone) {
      names().unlessGone(name, reading);
    } else {
      reading.accept(name);
    }
  }

  /** Files on external paths are not listed, so nothing is asked of them. */
  private void requireFilesOf(Root latest, Reached files) throws IOException {
    FileStorePathFactory paths = table.store().pathFactory();
    List<ManifestFileMeta> all = new ArrayList<>();
    for (ListFile list : List.of(latest.base(), latest.delta())) {
      files.required(paths.toManifestListPath(list.name()).toString());
      all.addAll(names().list(list));
    }
    all.forEach(one -> files.required(paths.toManifestFilePath(one.fileName()).toString()));
    Map<PaimonBucket, String> folders = new ConcurrentHashMap<>();
    names()
        .liveEntries(
            all,
            entry -> {
              if (entry.externalPath() == null) {
                String folder =
                    folders.computeIfAbsent(
                        new PaimonBucket(entry.partition().copy(), entry.bucket()),
                        bucket -> paths.bucketPath(bucket.partition(), bucket.number()) + "/");
                ManifestNames.namesOf(entry, name -> files.required(folder + name));
              }
            });
    if (latest.index() != null) {
      files.required(paths.toManifestFilePath(latest.index()).toString());
      IndexFileHandler indexes = table.store().newIndexFileHandler();
      for (IndexManifestEntry entry : names().indexFiles(latest.index())) {
        files.required(indexes.filePath(entry).toString());
      }
    }
  }

  private synchronized ManifestNames names() {
    if (names == null) {
      names = new ManifestNames(table);
    }
    return names;
  }

  private synchronized PaimonFileRoles roles() {
    if (roles == null) {
      try {
        roles = new PaimonFileRoles(table);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return roles;
  }
}

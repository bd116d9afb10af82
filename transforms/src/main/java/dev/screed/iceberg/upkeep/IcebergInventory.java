package dev.screed.iceberg.upkeep;

import static java.util.Objects.requireNonNullElse;

import dev.screed.error.Failure;
import dev.screed.iceberg.upkeep.ManifestPaths.Manifest;
import dev.screed.iceberg.upkeep.ManifestPaths.SnapshotList;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.FileInventory;
import dev.screed.spi.FileInventory.Role;
import dev.screed.spi.ListedFile;
import java.io.IOException;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.NotFoundException;

/** An Iceberg table's files. Its roots are all snapshots in its metadata, with a ref or without. */
final class IcebergInventory implements FileInventory {
  private final UpkeepTable upkeep;
  private final TableOperations stored;
  private final IcebergStore store;
  private final ManifestPaths paths;
  private final IcebergFileRoles roles;
  private final String root;

  IcebergInventory(UpkeepTable upkeep) {
    this.upkeep = upkeep;
    this.stored = upkeep.stored();
    this.store = upkeep.store();
    this.paths = new ManifestPaths(stored.io());
    this.root = upkeep.view().state().location();
    this.roles = new IcebergFileRoles(root, upkeep.view().state().properties());
  }

  @Override
  public Optional<String> objection() {
    return upkeep.whyFilesStay("No orphans were removed");
  }

  @Override
  public String root() {
    return root;
  }

  @Override
  public void list(String folder, Consumer<ListedFile> files, Consumer<String> subfolders)
      throws IOException {
    store.list(folder, files, subfolders);
  }

  @Override
  public Role roleOf(String path) {
    return roles.of(path);
  }

  @Override
  public Roots roots() {
    TableMetadata table = stored.refresh();
    if (!table.propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      throw new Failure("the table has been given gc.enabled=false during the run.");
    }
    List<String> files = new ArrayList<>(ExpiredFiles.statistics(table).keySet());
    files.addAll(upkeep.keptMetadataFiles(table));
    return new Roots(
        table.snapshots().stream().map(this::referenceTo).toList(),
        files,
        IcebergWriters.lastCommits(table.snapshots()));
  }

  private Reference referenceTo(Snapshot snapshot) {
    String id =
        requireNonNullElse(snapshot.manifestListLocation(), "snapshot " + snapshot.snapshotId());
    return new Reference(id, RecordCodec.encode(SnapshotList.of(snapshot, stored.io())));
  }

  @Override
  public void readRoot(
      Reference snapshot, Reached files, BiConsumer<String, Supplier<Bytes>> manifests) {
    SnapshotList list = RecordCodec.decode(SnapshotList.class, snapshot.payload());
    paths.readList(
        list,
        manifest -> manifests.accept(manifest.location(), () -> RecordCodec.encode(manifest)));
    Stream.ofNullable(list.location()).forEach(files::required);
  }

  @Override
  public void readManifest(Reference manifest, Reached files) {
    paths.readManifest(
        RecordCodec.decode(Manifest.class, manifest.payload()),
        (location, bytes) -> files.required(location));
    files.required(manifest.id());
  }

  @Override
  public Doubts review(List<ListedFile> signs) throws IOException {
    TableMetadata table = stored.refresh();
    MetadataLineage lineage = new MetadataLineage(signs, table, stored.io());
    List<ListedFile> next = new ArrayList<>();
    lineage
        .readOthers()
        .forEach(
            (file, head) -> {
              if (lineage.isOfAnotherTable(head)) {
                throw new Failure(
                    "%s belongs to another table (%s), whose files cannot be told from orphans. Give each table a folder of its own, or remove the other one's metadata files if it was dropped."
                        .formatted(file.location(), head.uuid()));
              }
              lineage.checkNoLaterHistory(file, head);
              if (lineage.mayBeNext(head, upkeep.view().pinnedMetadata())
                  && !upkeep.settings().noOtherWriters()) {
                next.add(file);
              }
            });
    return doubtsAbout(next, table);
  }

  /** What a version that may be another catalog's refers to is kept. */
  private Doubts doubtsAbout(List<ListedFile> next, TableMetadata table) {
    List<Reference> snapshots = new ArrayList<>();
    List<String> files = new ArrayList<>();
    List<String> warnings = new ArrayList<>();
    for (ListedFile file : next) {
      TableMetadata doubtful;
      try {
        doubtful = TableMetadataParser.read(stored.io(), file.location());
      } catch (NotFoundException e) {
        // It was the draft of a commit, which has now failed or been given its name.
        continue;
      }
      doubtful.snapshots().stream()
          .filter(snapshot -> table.snapshot(snapshot.snapshotId()) == null && hasItsList(snapshot))
          .forEach(snapshot -> snapshots.add(referenceTo(snapshot)));
      files.add(file.location());
      files.addAll(ExpiredFiles.statistics(doubtful).keySet());
      if (file.modifiedMillis() < upkeep.settings().orphanCutoff().toEpochMilli()) {
        warnings.add(
            "%s and its files are kept until the table's next commit. It is one version past the catalog's, so it is either a dead commit or another catalog's."
                .formatted(file.location()));
      }
    }
    return new Doubts(snapshots, files, warnings);
  }

  /** A commit that fails removes its list, and may leave its metadata file. */
  private boolean hasItsList(Snapshot snapshot) {
    String list = snapshot.manifestListLocation();
    return list == null || stored.io().newInputFile(list).exists();
  }

  @Override
  public void delete(List<ListedFile> files, DeletedFiles tally) throws IOException {
    store.delete(files, tally);
  }
}

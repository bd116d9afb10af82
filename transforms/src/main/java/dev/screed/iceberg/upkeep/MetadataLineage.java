package dev.screed.iceberg.upkeep;

import static java.util.Objects.requireNonNullElse;

import dev.screed.error.Failure;
import dev.screed.iceberg.upkeep.MetadataHead.Version;
import dev.screed.io.ParallelRequests;
import dev.screed.spi.ListedFile;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the metadata files in a table's folder into its own history and the rest. The rest are dead
 * commits, unless they show another table, or a history that the table's catalog does not know.
 */
final class MetadataLineage {
  /** A store's clock and a writer's may differ by this much. */
  private static final Duration CLOCK_ALLOWANCE = Duration.ofHours(1);

  private final Set<String> ownNames = new HashSet<>();
  private final List<ListedFile> listed;
  private final TableMetadata table;
  private final FileIO io;

  /** {@link #ownNames} has every version since this time. */
  private long knownSince;

  /** The table must have been loaded after the files were listed. */
  MetadataLineage(List<ListedFile> listed, TableMetadata table, FileIO io) throws IOException {
    this.listed = listed;
    this.table = table;
    this.io = io;
    this.knownSince = table.lastUpdatedMillis();
    Stream.ofNullable(table.metadataFileLocation())
        .map(MetadataHead::nameOf)
        .forEach(ownNames::add);
    // A log is short, but its oldest file has a log of its own.
    List<Version> log = MetadataHead.of(table).log();
    while (ownNames.addAll(log.stream().map(Version::name).toList())) {
      knownSince = log.get(0).updatedMillis();
      long before = knownSince + CLOCK_ALLOWANCE.toMillis();
      if (others().anyMatch(file -> file.modifiedMillis() < before)) {
        log = MetadataHead.read(io, log.get(0).location()).map(MetadataHead::log).orElse(List.of());
      }
    }
  }

  /** The metadata files directly in the folder of the table's current one. */
  static List<ListedFile> listFor(TableMetadata table, IcebergStore store) throws IOException {
    String current =
        requireNonNullElse(table.metadataFileLocation(), table.location() + "/metadata/");
    String folder = current.substring(0, current.lastIndexOf('/'));
    List<ListedFile> found = new ArrayList<>();
    if (store.canList(folder)) {
      store.list(
          folder,
          file -> {
            if (isMetadata(file.location())
                && file.location().lastIndexOf('/') == folder.length()) {
              found.add(file);
            }
          },
          subfolder -> {});
    }
    return found;
  }

  static boolean isMetadata(String location) {
    return location.endsWith(".metadata.json") || location.endsWith(".metadata.json.gz");
  }

  /** The listed files that are certainly versions of this table. */
  Stream<ListedFile> own() {
    return listed.stream().filter(file -> ownNames.contains(MetadataHead.nameOf(file.location())));
  }

  /** Those of this table from before its history can be traced, as where files were deleted. */
  Stream<ListedFile> earlier() throws IOException {
    Map<ListedFile, MetadataHead> others = readOthers();
    others.forEach(this::checkNoLaterHistory);
    return others.entrySet().stream()
        .filter(
            one ->
                one.getValue().uuid() != null
                    && !isOfAnotherTable(one.getValue())
                    && one.getValue().updatedMillis() < knownSince)
        .map(Map.Entry::getKey);
  }

  private Stream<ListedFile> others() {
    return listed.stream().filter(file -> !ownNames.contains(MetadataHead.nameOf(file.location())));
  }

  /** What the files outside the table's own history say. */
  Map<ListedFile, MetadataHead> readOthers() throws IOException {
    List<ListedFile> files = others().sorted(Comparator.comparing(ListedFile::location)).toList();
    List<Optional<MetadataHead>> heads =
        ParallelRequests.map(files, file -> MetadataHead.read(io, file.location()));
    Map<ListedFile, MetadataHead> read = new LinkedHashMap<>();
    for (int i = 0; i < files.size(); i++) {
      ListedFile file = files.get(i);
      heads.get(i).ifPresent(head -> read.put(file, head));
    }
    return read;
  }

  boolean isOfAnotherTable(MetadataHead head) {
    return head.uuid() != null && !head.uuid().equalsIgnoreCase(table.uuid());
  }

  /** Nothing is ever built on a dead commit, so two unknown versions in a row are a history. */
  void checkNoLaterHistory(ListedFile file, MetadataHead head) {
    if (!isOfAnotherTable(head)
        && head.parent()
            .filter(
                parent -> !ownNames.contains(parent.name()) && parent.updatedMillis() >= knownSince)
            .isPresent()) {
      throw new Failure(
          "%s is a later version of this table than its catalog knows, so another catalog may be committing to it, and needs files that this one does not. Run through the catalog that the writers use. If that history was given up, remove its metadata files."
              .formatted(file.location()));
    }
  }

  /**
   * One step past the catalog's version: a dead commit, or else another catalog's first. The run's
   * own commits do not settle that, so the version at its start counts too.
   */
  boolean mayBeNext(MetadataHead head, @Nullable String pinned) {
    List<String> current =
        Stream.of(table.metadataFileLocation(), pinned)
            .filter(Objects::nonNull)
            .map(MetadataHead::nameOf)
            .toList();
    return head.parent()
        .map(parent -> current.contains(parent.name()))
        .orElse(head.updatedMillis() > table.lastUpdatedMillis());
  }
}

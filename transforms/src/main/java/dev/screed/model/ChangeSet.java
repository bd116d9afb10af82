package dev.screed.model;

import dev.screed.serde.Bytes;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * What one commit changes in a group: the files that go, and those that come.
 *
 * @param payloads those of the group's tasks
 */
public record ChangeSet(
    Group group, List<LiveFile> inputs, List<Bytes> payloads, List<RewriteResult> pieces) {
  /** All the pieces of one group, and the results of those that were written. */
  public static ChangeSet of(List<Piece> planned, List<RewriteResult> written) {
    Group group = planned.get(0).group();
    // Each piece of a merge or a sort names all its files and carries its payload.
    List<Piece> distinct =
        group.traits().mergesByKey() || group.traits().isDividedBySortOrder()
            ? planned.subList(0, 1)
            : planned;
    return new ChangeSet(
        group,
        distinct.stream().flatMap(piece -> piece.filesOfAllKeys().stream()).toList(),
        distinct.stream().flatMap(piece -> piece.tasks().stream()).map(Task::payload).toList(),
        written);
  }

  /** Groups of one partition and bucket, for a format that takes one change to each. */
  public static ChangeSet join(List<ChangeSet> units) {
    return new ChangeSet(
        units.get(0).group,
        units.stream().flatMap(unit -> unit.inputs.stream()).toList(),
        units.stream().flatMap(unit -> unit.payloads.stream()).toList(),
        units.stream().flatMap(unit -> unit.pieces.stream()).toList());
  }

  public List<NewFile> outputs() {
    return pieces.stream().flatMap(piece -> piece.files().stream()).toList();
  }

  /** These inputs, and all that cannot commit without them because they share an output. */
  public Set<String> tiedTo(Set<String> locations) {
    if (!group.traits().isDividedByTasks()) {
      return inputs.stream().map(LiveFile::location).collect(Collectors.toSet());
    }
    Set<String> tied = new HashSet<>(locations);
    List<RewriteResult> slices = pieces.stream().flatMap(piece -> piece.slices().stream()).toList();
    for (int known = 0; known < tied.size(); ) {
      known = tied.size();
      slices.stream()
          .filter(slice -> slice.inputs().anyMatch(tied::contains))
          .flatMap(RewriteResult::inputs)
          .forEach(tied::add);
    }
    return tied;
  }

  /** The part that replaces the wanted inputs, which must be tied to no others. */
  public ChangeSet only(Predicate<String> wanted) {
    return new ChangeSet(
        group,
        inputs.stream().filter(file -> wanted.test(file.location())).toList(),
        payloads,
        pieces.stream().map(piece -> piece.only(wanted)).toList());
  }

  /** Names a set of files in a commit's stamp. */
  public static String hash(Stream<String> locations) {
    return DigestUtils.sha256Hex(locations.sorted().collect(Collectors.joining("\n")));
  }

  /** Says why the outputs may not hold the inputs' rows, if so. A commit itself checks little. */
  public Optional<String> rowMismatch() {
    return flawInRanges().or(this::flawInCounts);
  }

  private Optional<String> flawInRanges() {
    List<KeyRange> ranges = pieces.stream().flatMap(one -> one.ranges().stream()).toList();
    String wayOut = "Run again, or with withDistribution(linear), which keeps buckets whole.";
    if (group.traits().mergesByKey()) {
      return KeyRange.flawIn(ranges, inputs)
          .map(
              flaw ->
                  "The ranges of keys that were merged do not make up the bucket: %s. %s"
                      .formatted(flaw, wayOut));
    } else if (group.traits().isDividedBySortOrder() && pieces.size() > 1) {
      return KeyRange.flawIn(ranges, pieces.stream().mapToLong(RewriteResult::rowsWritten).sum())
          .map(
              flaw ->
                  "The ranges of rows that were sorted do not make up the group: %s. %s"
                      .formatted(flaw, wayOut));
    }
    return Optional.empty();
  }

  private Optional<String> flawInCounts() {
    long recorded = inputs.stream().mapToLong(LiveFile::rows).sum();
    long read = pieces.stream().mapToLong(RewriteResult::rowsRead).sum();
    long deleted = pieces.stream().mapToLong(RewriteResult::rowsDeleted).sum();
    long written = pieces.stream().mapToLong(RewriteResult::rowsWritten).sum();
    if (read != recorded) {
      return Optional.of(
          "The table records %d rows in these files, but %d were read. A file or the table's metadata is damaged."
              .formatted(recorded, read));
    }
    return written == read - deleted || !group.traits().rewritesRows()
        ? Optional.empty()
        : Optional.of(
            "%d rows were read and %d deleted, but %d were written. This is a fault in Screed; withFastPaths(false) may avoid it."
                .formatted(read, deleted, written));
  }
}

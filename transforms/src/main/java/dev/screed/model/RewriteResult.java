package dev.screed.model;

import dev.screed.serde.Bytes;
import dev.screed.table.RewritePath;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The result of rewriting one piece.
 *
 * @param rowsDeleted counted where each row was dropped, never by subtraction
 * @param paths the path that each of the piece's parts took, in their order
 * @param declined why fast paths left parts to the table's library, each reason once
 * @param created every file that the piece wrote, of any sort. Only these may ever be discarded:
 *     {@code files} can also name a live file that merely changes its level.
 * @param ranges the keys that a merge or a divided sort took: one range at most, and none for any
 *     other rewrite
 * @param trail the parts in the order in which they were read. A merge has none.
 * @param handle what else the table kind needs for the commit
 */
public record RewriteResult(
    long rowsRead,
    long rowsDeleted,
    List<NewFile> files,
    List<RewritePath> paths,
    List<String> declined,
    List<String> created,
    List<KeyRange> ranges,
    List<PartRows> trail,
    Bytes handle) {
  public static RewriteResult of(long rowsRead, long rowsDeleted, List<NewFile> files) {
    List<String> none = List.of();
    return new RewriteResult(
        rowsRead, rowsDeleted, files, List.of(), none, none, List.of(), List.of(), Bytes.EMPTY);
  }

  /** The rows, files, paths and ranges of several results, in their order. */
  public static RewriteResult sum(List<RewriteResult> all) {
    return new RewriteResult(
        all.stream().mapToLong(RewriteResult::rowsRead).sum(),
        all.stream().mapToLong(RewriteResult::rowsDeleted).sum(),
        all.stream().flatMap(one -> one.files.stream()).toList(),
        all.stream().flatMap(one -> one.paths.stream()).toList(),
        all.stream().flatMap(one -> one.declined.stream()).distinct().toList(),
        List.of(),
        all.stream().flatMap(one -> one.ranges.stream()).toList(),
        all.stream().flatMap(one -> one.trail.stream()).toList(),
        Bytes.EMPTY);
  }

  public RewriteResult withPaths(List<RewritePath> taken, Collection<String> reasons) {
    return new RewriteResult(
        rowsRead, rowsDeleted, files, taken, List.copyOf(reasons), created, ranges, trail, handle);
  }

  public RewriteResult withCreated(List<String> locations) {
    return new RewriteResult(
        rowsRead, rowsDeleted, files, paths, declined, locations, ranges, trail, handle);
  }

  public RewriteResult withRange(KeyRange range) {
    return new RewriteResult(
        rowsRead, rowsDeleted, files, paths, declined, created, List.of(range), trail, handle);
  }

  public RewriteResult withHandle(Bytes own) {
    return new RewriteResult(
        rowsRead, rowsDeleted, files, paths, declined, created, ranges, trail, own);
  }

  public RewriteResult withTrail(List<PartRows> parts) {
    return new RewriteResult(
        rowsRead, rowsDeleted, files, paths, declined, created, ranges, parts, handle);
  }

  /**
   * This result, cut wherever an input and an output end together. One that shares a file with
   * another piece stays whole, so that every attempt agrees on which pieces need each other.
   */
  List<RewriteResult> slices() {
    if (trail.isEmpty() || !trail.stream().allMatch(PartRows::wholeFile)) {
      return List.of(this);
    }
    List<RewriteResult> slices = new ArrayList<>();
    long unwritten = 0;
    for (int part = 0, firstPart = 0, file = 0, firstFile = 0; part < trail.size(); ) {
      unwritten += trail.get(part++).kept();
      while (file < files.size() && files.get(file).rows() <= unwritten) {
        unwritten -= files.get(file++).rows();
      }
      if (unwritten == 0) {
        slices.add(slice(trail.subList(firstPart, part), files.subList(firstFile, file)));
        firstPart = part;
        firstFile = file;
      }
    }
    return slices;
  }

  private static RewriteResult slice(List<PartRows> parts, List<NewFile> outputs) {
    long read = parts.stream().mapToLong(PartRows::read).sum();
    return of(read, read - parts.stream().mapToLong(PartRows::kept).sum(), outputs)
        .withTrail(parts);
  }

  /** The rows and files of the slices whose inputs are all wanted. */
  public RewriteResult only(Predicate<String> wanted) {
    return sum(slices().stream().filter(slice -> slice.inputs().allMatch(wanted)).toList());
  }

  Stream<String> inputs() {
    return trail.stream().map(PartRows::location);
  }

  public long rowsWritten() {
    return files.stream().mapToLong(NewFile::rows).sum();
  }
}

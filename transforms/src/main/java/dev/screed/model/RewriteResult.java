package dev.screed.model;

import dev.screed.serde.Bytes;
import dev.screed.table.RewritePath;
import java.util.Collection;
import java.util.List;

/**
 * The result of rewriting one piece.
 *
 * @param rowsDeleted counted where each row was dropped, never by subtraction
 * @param paths the path that each of the piece's parts took, in their order
 * @param declined why fast paths left parts to the table's library, each reason once
 * @param created every file that the piece wrote, of any sort. Only these may ever be discarded:
 *     {@code files} can also name a live file that merely changes its level.
 * @param ranges the keys that a merge took: one range, and none for any other rewrite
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
    Bytes handle) {
  public static RewriteResult of(long rowsRead, long rowsDeleted, List<NewFile> files) {
    List<String> none = List.of();
    return new RewriteResult(
        rowsRead, rowsDeleted, files, List.of(), none, none, List.of(), Bytes.EMPTY);
  }

  /** The rows, files and paths of several results, in their order. */
  public static RewriteResult sum(List<RewriteResult> all) {
    return of(
            all.stream().mapToLong(RewriteResult::rowsRead).sum(),
            all.stream().mapToLong(RewriteResult::rowsDeleted).sum(),
            all.stream().flatMap(one -> one.files.stream()).toList())
        .withPaths(
            all.stream().flatMap(one -> one.paths.stream()).toList(),
            all.stream().flatMap(one -> one.declined.stream()).distinct().toList());
  }

  public RewriteResult withPaths(List<RewritePath> taken, Collection<String> reasons) {
    return new RewriteResult(
        rowsRead, rowsDeleted, files, taken, List.copyOf(reasons), created, ranges, handle);
  }

  public RewriteResult withCreated(List<String> locations) {
    return new RewriteResult(
        rowsRead, rowsDeleted, files, paths, declined, locations, ranges, handle);
  }

  public RewriteResult withRange(KeyRange range) {
    return new RewriteResult(
        rowsRead, rowsDeleted, files, paths, declined, created, List.of(range), handle);
  }

  public RewriteResult withHandle(Bytes own) {
    return new RewriteResult(rowsRead, rowsDeleted, files, paths, declined, created, ranges, own);
  }

  public long rowsWritten() {
    return files.stream().mapToLong(NewFile::rows).sum();
  }
}

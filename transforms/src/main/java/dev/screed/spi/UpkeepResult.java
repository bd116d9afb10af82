package dev.screed.spi;

import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a task of a table's upkeep did, or in a dry run would do. {@link Report.UpkeepRow} explains
 * the fields.
 *
 * @param snapshotIds the snapshots that it committed
 * @param error why it did only a part of its work
 */
public record UpkeepResult(
    boolean leftOut,
    long count,
    long files,
    long bytes,
    List<String> names,
    List<String> paths,
    @Nullable String timeZone,
    List<String> snapshotIds,
    List<String> warnings,
    @Nullable String error) {
  public static final UpkeepResult NOTHING = of(0, 0, List.of());

  /** More would swell the report. The log has them all. */
  static final int MOST_PATHS = 10_000;

  public static UpkeepResult of(long files, long bytes, List<String> warnings) {
    return new UpkeepResult(
        false, 0, files, bytes, List.of(), List.of(), null, List.of(), warnings, null);
  }

  public static UpkeepResult skipped(String... warnings) {
    return new UpkeepResult(
        true, 0, 0, 0, List.of(), List.of(), null, List.of(), List.of(warnings), null);
  }

  public UpkeepResult counting(long things) {
    return new UpkeepResult(
        leftOut, things, files, bytes, names, paths, timeZone, snapshotIds, warnings, error);
  }

  /** Counts them too. */
  public UpkeepResult naming(Collection<String> things) {
    List<String> sorted = things.stream().sorted().toList();
    return new UpkeepResult(
        leftOut,
        sorted.size(),
        files,
        bytes,
        sorted,
        paths,
        timeZone,
        snapshotIds,
        warnings,
        error);
  }

  public UpkeepResult judgedIn(ZoneId zone) {
    return new UpkeepResult(
        leftOut, count, files, bytes, names, paths, zone.getId(), snapshotIds, warnings, error);
  }

  public UpkeepResult afterCommits(List<String> earlier) {
    return new UpkeepResult(
        leftOut,
        count,
        files,
        bytes,
        names,
        paths,
        timeZone,
        both(earlier, snapshotIds),
        warnings,
        error);
  }

  public UpkeepResult warning(List<String> more) {
    return new UpkeepResult(
        leftOut,
        count,
        files,
        bytes,
        names,
        paths,
        timeZone,
        snapshotIds,
        both(warnings, more),
        error);
  }

  public UpkeepResult failing(String cause) {
    return new UpkeepResult(
        leftOut, count, files, bytes, names, paths, timeZone, snapshotIds, warnings, cause);
  }

  /** As far as it came, for a task that is left to the next run. */
  public UpkeepResult cutShort() {
    return new UpkeepResult(
        files == 0, count, files, bytes, names, paths, timeZone, snapshotIds, warnings, null);
  }

  /** Adds the files of another part of the same task. */
  public UpkeepResult plusFilesOf(UpkeepResult other) {
    List<String> first = both(paths, other.paths).stream().sorted().limit(MOST_PATHS).toList();
    return new UpkeepResult(
        leftOut,
        count,
        files + other.files,
        bytes + other.bytes,
        names,
        first,
        timeZone,
        snapshotIds,
        both(warnings, other.warnings),
        error == null ? other.error : error);
  }

  private static List<String> both(List<String> one, List<String> other) {
    return Stream.concat(one.stream(), other.stream()).toList();
  }
}

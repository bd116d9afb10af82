package dev.screed.paimon.scan;

import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.spi.TableSession;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What shows only once all files of a bucket are together. */
public final class WholeBucket {
  /** The low bits of an ordered file's sequence hold its place in the manifests. */
  private static final long MOST_FILES_IN_ORDER = 1 << 20;

  private WholeBucket() {}

  /** Whether the table's buckets are read in the order in which their files were written. */
  static boolean isOrdered(PaimonTableView view) {
    return view.traits().keepsOrder() && view.options().bucketAppendOrdered();
  }

  public static TableSession.Resolved resolve(
      PaimonTableView view, Group group, List<LiveFile> listed) {
    if (isOrdered(view)) {
      return new TableSession.Resolved(inOrder(listed), null);
    }
    List<LiveFile> files =
        listed.stream().map(file -> file.withDeletedRows(file.deletedRows())).toList();
    Set<String> stray = new HashSet<>(view.vectors().of(PaimonBucket.of(group)).keySet());
    files.forEach(file -> stray.remove(PaimonFileHandle.nameOf(file)));
    return new TableSession.Resolved(
        files, stray.isEmpty() ? null : CompactingWriters.harmDoneTo(view.ref(), group));
  }

  /**
   * Paimon's own compaction gives all outputs of an ordered bucket the same sequence number, and
   * then only the manifests tell their order. Until now, a file's sequence is its place in those.
   */
  private static List<LiveFile> inOrder(List<LiveFile> listed) {
    List<LiveFile> inManifests = listed.stream().sorted(LiveFile.OLDEST_FIRST).toList();
    long[] numbers =
        inManifests.stream()
            .mapToLong(file -> PaimonFileHandle.metaOf(file).minSequenceNumber())
            .toArray();
    List<LiveFile> files = new ArrayList<>();
    double deletedShareOfTie = 0;
    for (int place = 0; place < numbers.length; place++) {
      LiveFile file = inManifests.get(place);
      boolean tiedWithNext = place + 1 < numbers.length && numbers[place] == numbers[place + 1];
      long marked = file.deletedRows();
      // A rewritten file goes to the end of its tie, so the files after it must be chosen with it.
      long deletedRows =
          Math.max(marked, (long) Math.ceil(deletedShareOfTie * (double) file.rows()));
      deletedShareOfTie =
          tiedWithNext
              ? Math.max(deletedShareOfTie, (double) marked / (double) Math.max(1, file.rows()))
              : 0;
      files.add(
          (tiedWithNext ? PaimonFileHandle.tiedWithNext(file) : file)
              .withDeletedRows(deletedRows)
              .withOutputBytes(file.withDeletedRows(marked).outputBytes())
              .withSequence(
                  Math.multiplyExact(numbers[place], MOST_FILES_IN_ORDER)
                      + Math.min(place, MOST_FILES_IN_ORDER - 1)));
    }
    return files;
  }
}

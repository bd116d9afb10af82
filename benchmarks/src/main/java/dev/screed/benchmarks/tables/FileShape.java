package dev.screed.benchmarks.tables;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One file of a benchmark table.
 *
 * @param commit its position among its group's files
 */
public record FileShape(int day, int bucket, int commit, long firstId, int rows) {
  public static final int BUCKETS = 8;

  /** The usual table: 6 days of 8 Zipf-sized buckets, with 12 files in each. */
  public static List<FileShape> usual(long rows) {
    return zipf(rows, 6, BUCKETS, 12);
  }

  /** Bucket {@code b} of each day has {@code 1 / (b + 1)} of the rows of the first. */
  public static List<FileShape> zipf(long rows, int days, int buckets, int commits) {
    double harmonic = IntStream.rangeClosed(1, buckets).mapToDouble(rank -> 1.0 / rank).sum();
    List<FileShape> files = new ArrayList<>();
    long firstId = 0;
    for (int commit = 0; commit < commits; commit++) {
      for (int day = 0; day < days; day++) {
        for (int bucket = 0; bucket < buckets; bucket++) {
          int fileRows = (int) Math.ceil(rows / harmonic / days / commits / (bucket + 1));
          files.add(new FileShape(day, bucket, commit, firstId, fileRows));
          firstId += fileRows;
        }
      }
    }
    return files;
  }

  /** The first bucket of the first day has half of the rows, and the others share the rest. */
  static List<FileShape> halfInOne(long rows, int days, int buckets, int commits) {
    int groups = days * buckets;
    List<FileShape> files = new ArrayList<>();
    long firstId = 0;
    for (int commit = 0; commit < commits; commit++) {
      for (int group = 0; group < groups; group++) {
        int fileRows = (int) Math.ceil(rows / 2.0 / commits / (group == 0 ? 1 : groups - 1));
        files.add(new FileShape(group / buckets, group % buckets, commit, firstId, fileRows));
        firstId += fileRows;
      }
    }
    return files;
  }

  public static long rows(List<FileShape> files) {
    return files.stream().mapToLong(FileShape::rows).sum();
  }

  /** The same file so many commits later, with ids that are so much higher. */
  FileShape after(int commits, long ids) {
    return new FileShape(day, bucket, commit + commits, firstId + ids, rows);
  }

  /** The first rows of the same file. */
  FileShape head(int count) {
    return new FileShape(day, bucket, commit, firstId, count);
  }
}

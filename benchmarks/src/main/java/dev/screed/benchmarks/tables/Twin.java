package dev.screed.benchmarks.tables;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/**
 * A small Iceberg table with real rows, for two programs to maintain. It is made anew each time,
 * since the ages of its files matter.
 *
 * @param exceptions the files, by their paths within it, that the two may treat differently
 */
public record Twin(OriginalTable original, Map<String, Rule> exceptions) {
  /** A reason for Screed to leave other files than Spark's procedures do. */
  public enum Rule {
    USERS_FILE(true, "it deletes only the kinds of file that Iceberg writes"),
    WRITERS_COMMIT(true, "a streaming writer looks for its last commit when it restarts"),
    WRITERS_FILE(true, "a paused streaming writer may commit it when it restarts"),
    STATISTICS(true, "a rewrite changes no row, so the distinct counts pass to its snapshot"),
    STILL_IN_LOG(true, "it made fewer commits, so the file is still in the metadata log"),
    PUSHED_OFF_LOG(false, "it made more commits, which pushed the file off the metadata log"),
    DANGLING_DELETES(false, "it also removes delete files that apply to nothing"),
    DANGLING_DELETES_COMMIT(
        true, "the snapshot that removed dangling deletes holds it until it expires");

    private final boolean keeps;
    private final String reason;

    Rule(boolean keeps, String reason) {
      this.keeps = keeps;
      this.reason = reason;
    }

    /** Whether Screed keeps the file and Spark deletes it, and not the other way round. */
    public boolean keeps() {
      return keeps;
    }

    public String reason() {
      return reason;
    }
  }

  public static List<Twin> makeAll() throws IOException {
    return List.of(
        overwrites(),
        deletes(),
        vectors(),
        refs(),
        statistics(),
        evolution(),
        shortLog("short-log", false),
        shortLog("trimmed-log", true),
        fullLog(),
        flink());
  }

  private static Twin overwrites() throws IOException {
    TwinHistory history = new TwinHistory("v1-overwrites", 1);
    Table table = history.table;
    List<DataFile> files = history.append(12);
    history.commit(table.newOverwrite().deleteFile(files.get(0)).addFile(history.file(0)));
    history.commit(table.newDelete().deleteFile(files.get(1)));
    history.orphans();
    history.usersFile("README.txt");
    history.usersFile("data/exports/january.csv");
    history.daysAgo(4);
    history.orphans();
    history.append(2);
    history.commit(table.newReplacePartitions().addFile(history.file(2)));
    history.daysAgo(2);
    history.orphans();
    return history.finish();
  }

  /** Nothing has been written for a month, so the snapshot that upkeep starts from expires too. */
  private static Twin deletes() throws IOException {
    TwinHistory history = new TwinHistory("v2-deletes", 2);
    Table table = history.table;
    List<DataFile> files = history.append(12);
    for (int i = 0; i < 3; i++) {
      long first = (long) i * TwinHistory.ROWS_PER_FILE;
      DeleteFile positions = IcebergDeletes.positions(table, files.get(i), 3);
      DeleteFile ids = IcebergDeletes.ids(table, files.get(i), first, first + 10, 2);
      history.commit(table.newRowDelta().addDeletes(positions).addDeletes(ids));
      if (i == 2) {
        history.except(positions.location(), Rule.DANGLING_DELETES);
        history.except(ids.location(), Rule.DANGLING_DELETES);
      }
    }
    history.commit(table.newReplacePartitions().addFile(history.file(1)));
    history.commit(table.newDelete().deleteFile(files.get(2)));
    history.append(3);
    IcebergDeletes.positions(table, files.get(3), 2);
    history.orphans();
    return history.finish();
  }

  private static Twin vectors() throws IOException {
    TwinHistory history = new TwinHistory("v3-vectors", 3);
    Table table = history.table;
    List<DataFile> files = history.append(12);
    DeleteFile replaced = history.vector(files.get(0), 2);
    history.commit(
        table.newRowDelta().addDeletes(replaced).addDeletes(history.vector(files.get(1), 3)));
    history.commit(
        table
            .newRowDelta()
            .validateFromSnapshot(history.head())
            .removeDeletes(replaced)
            .addDeletes(history.vector(files.get(0), 5)));
    history.commit(
        table.newRowDelta().addDeletes(IcebergDeletes.ids(table, files.get(2), 40, 50, 2)));
    history.commit(table.newDelete().deleteFile(files.get(1)));
    history.vector(files.get(4), 1);
    history.orphans();
    history.daysAgo(1);
    history.append(2);
    history.orphans();
    return history.finish();
  }

  private static Twin refs() throws IOException {
    TwinHistory history = new TwinHistory("refs", 2);
    Table table = history.table;
    history.append(12);
    for (String name : List.of("lasting", "young", "aged")) {
      // Only the tag and the branch will hold these files.
      DataFile tagged = history.append(1).get(0);
      String tag = name + "-tag";
      String branch = name + "-branch";
      history.commit(table.manageSnapshots().createTag(tag, history.head()));
      history.commit(table.newDelete().deleteFile(tagged));
      for (int i = 0; i < 3; i++) {
        history.commit(table.newReplacePartitions().addFile(history.file(1)).toBranch(branch));
      }
      history.commit(table.manageSnapshots().setMinSnapshotsToKeep(branch, 2));
      if (!name.equals("lasting")) {
        long age = Duration.ofDays(name.equals("aged") ? 7 : 90).toMillis();
        history.commit(
            table.manageSnapshots().setMaxRefAgeMs(tag, age).setMaxRefAgeMs(branch, age));
      }
    }
    history.commit(table.newAppend().appendFile(history.file(0)).stageOnly());
    history.orphans();
    // These files are old enough to be orphans, but their snapshot is too young to expire.
    history.daysAgo(4);
    history.commit(table.newAppend().appendFile(history.file(0)).stageOnly());
    history.append(1);
    return history.finish();
  }

  private static Twin statistics() throws IOException {
    TwinHistory history = new TwinHistory("statistics", 2);
    history.append(4);
    history.analyze();
    history.append(4);
    history.analyze();
    history.commit(history.table.manageSnapshots().createTag("audit", history.head()));
    history.append(4);
    // The next ones replace these, which are then orphans.
    history.analyze();
    history.except(history.analyze(), Rule.STATISTICS);
    return history.finish();
  }

  private static Twin evolution() throws IOException {
    TwinHistory history = new TwinHistory("evolution", 2);
    Table table = history.table;
    DataFile first = history.append(6).get(0);
    history.commit(table.updateSpec().addField("type"));
    DataFile second = history.append(6).get(1);
    history.orphans();
    history.commit(table.updateSpec().removeField("day"));
    history.append(6);
    history.orphans();
    history.commit(table.newDelete().deleteFile(first).deleteFile(second));
    history.daysAgo(1);
    history.append(1);
    return history.finish();
  }

  private static Twin shortLog(String name, boolean deleteAfterCommit) throws IOException {
    TwinHistory history = new TwinHistory(name, 2);
    history.append(12);
    history.commit(
        history
            .table
            .updateProperties()
            .set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "5")
            .set(
                TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
                Boolean.toString(deleteAfterCommit)));
    history.daysAgo(1);
    history.append(2);
    return history.finish();
  }

  /** Its log is full, and Screed makes one more commit than Spark does. */
  private static Twin fullLog() throws IOException {
    TwinHistory history = new TwinHistory("full-log", 2);
    Table table = history.table;
    history.commit(
        table.updateProperties().set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "5"));
    DataFile file = history.append(6).get(0);
    DeleteFile positions = IcebergDeletes.positions(table, file, 3);
    history.commit(table.newRowDelta().addDeletes(positions));
    history.commit(table.newDelete().deleteFile(file));
    history.except(positions.location(), Rule.DANGLING_DELETES);
    // The only delete manifest goes with it, and Spark has no other to merge it with.
    history.except(
        table.currentSnapshot().deleteManifests(table.io()).get(0).path(), Rule.DANGLING_DELETES);
    return history.finish();
  }

  /** The job paused ten days ago, with a checkpoint that it had not yet committed. */
  private static Twin flink() throws IOException {
    TwinHistory history = new TwinHistory("flink", 2);
    Table table = history.table;
    for (int checkpoint = 1; checkpoint <= 12; checkpoint++) {
      if (checkpoint == 6) {
        history.orphans();
        history.daysAgo(10);
      }
      history.commit(
          StreamedTable.byFlink(table.newAppend(), checkpoint).appendFile(history.file(0)));
    }
    history.exceptCurrentSnapshot(Rule.WRITERS_COMMIT);
    history.orphans().forEach(file -> history.except(file, Rule.WRITERS_FILE));
    history.daysAgo(8);
    history.append(1);
    history.exceptCurrentSnapshot(Rule.WRITERS_COMMIT);
    history.daysAgo(1);
    history.append(1);
    return history.finish();
  }
}

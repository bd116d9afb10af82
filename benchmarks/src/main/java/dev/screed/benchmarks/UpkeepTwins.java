package dev.screed.benchmarks;

import dev.screed.benchmarks.harness.Upkeeper;
import dev.screed.benchmarks.tables.IcebergEvents;
import dev.screed.benchmarks.tables.NeededFiles;
import dev.screed.benchmarks.tables.Twin;
import dev.screed.benchmarks.tables.Twin.Rule;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Spark's procedures and Screed maintain copies of the same {@link Twin}s. It fails if either
 * changes a row, or if they leave different files and no {@link Rule} says why.
 */
public final class UpkeepTwins {
  /** What a table holds at one time, by Iceberg's own readers. */
  private record State(
      Set<String> files,
      List<String> metadataLog,
      Set<String> filesOfDeleteRemovals,
      Map<Long, List<String>> rowsBySnapshot,
      Map<String, List<String>> rowsByRef) {}

  private final List<String> faults = new ArrayList<>();
  private final Twin twin;
  private final State before;
  private final State spark;
  private final State screed;

  private UpkeepTwins(Twin twin, State before, State spark, State screed) {
    this.twin = twin;
    this.before = before;
    this.spark = spark;
    this.screed = screed;
  }

  public static void main(String[] args) throws Exception {
    List<Twin> twins = Twin.makeAll();
    List<State> before = read("The maker", freshCopies(twins));
    List<State> spark = maintain(Upkeeper.SPARK, twins);
    List<State> screed = maintain(Upkeeper.SCREED, twins);
    int faults = 0;
    for (int i = 0; i < twins.size(); i++) {
      faults += new UpkeepTwins(twins.get(i), before.get(i), spark.get(i), screed.get(i)).compare();
    }
    if (faults > 0) {
      throw new IllegalStateException("No rule explains " + faults + " of the differences.");
    }
    System.out.println("The rows are the same, and a rule explains each difference in the files.");
  }

  /** Prints the differences, and returns the number that are faults. */
  private int compare() {
    System.out.printf(
        "%s: of %d files, Spark deleted %d and Screed %d%n",
        twin.original().name(), before.files.size(), deleted(spark), deleted(screed));
    if (deleted(spark) == 0) {
      faults.add("the table gave Spark nothing to delete");
    }
    compareRows(Upkeeper.SPARK, spark);
    compareRows(Upkeeper.SCREED, screed);
    if (!spark.rowsByRef.keySet().equals(screed.rowsByRef.keySet())) {
      faults.add(
          "Spark left the tags and branches %s, and Screed %s"
              .formatted(spark.rowsByRef.keySet(), screed.rowsByRef.keySet()));
    }
    for (String file : before.files) {
      boolean kept = screed.files.contains(file);
      if (kept != spark.files.contains(file)) {
        String difference = "only Screed " + (kept ? "kept " : "deleted ") + file;
        ruleFor(file)
            .filter(rule -> rule.keeps() == kept)
            .ifPresentOrElse(
                rule -> System.out.println("  " + difference + ": " + rule.reason()),
                () -> faults.add(difference));
      }
    }
    faults.forEach(fault -> System.out.println("  FAULT: " + fault));
    return faults.size();
  }

  private void compareRows(Upkeeper who, State after) {
    after.rowsByRef.forEach(
        (ref, rows) -> {
          if (!rows.equals(before.rowsByRef.get(ref))) {
            faults.add(who.label() + " changed the rows of " + ref);
          }
        });
    // A snapshot that upkeep made has the rows that the table had.
    after.rowsBySnapshot.forEach(
        (id, rows) -> {
          if (!rows.equals(before.rowsBySnapshot.getOrDefault(id, before.rowsByRef.get("main")))) {
            faults.add(who.label() + " left other rows in snapshot " + id);
          }
        });
  }

  private Optional<Rule> ruleFor(String file) {
    boolean inScreedsLog = screed.metadataLog.contains(file);
    if (inScreedsLog != spark.metadataLog.contains(file)) {
      // Unless the table's settings were passed over, the two logs are equally long.
      return Optional.of(inScreedsLog ? Rule.STILL_IN_LOG : Rule.PUSHED_OFF_LOG)
          .filter(rule -> screed.metadataLog.size() == spark.metadataLog.size());
    }
    if (file.startsWith("metadata/") && screed.filesOfDeleteRemovals.contains(file)) {
      return Optional.of(Rule.DANGLING_DELETES_COMMIT);
    }
    return Optional.ofNullable(twin.exceptions().get(file));
  }

  private long deleted(State after) {
    return before.files.stream().filter(file -> !after.files.contains(file)).count();
  }

  private static List<State> maintain(Upkeeper who, List<Twin> twins) throws Exception {
    List<TableRef> copies = freshCopies(twins);
    who.maintain(copies);
    return read(who.label(), copies);
  }

  private static List<TableRef> freshCopies(List<Twin> twins) throws IOException {
    List<TableRef> copies = new ArrayList<>();
    for (Twin twin : twins) {
      copies.add(twin.original().freshCopy());
    }
    return copies;
  }

  private static List<State> read(String who, List<TableRef> copies) throws IOException {
    List<State> states = new ArrayList<>();
    for (TableRef copy : copies) {
      Table table = IcebergEvents.load(copy);
      Set<String> files = new TreeSet<>();
      Upkeeper.forEachFile(copy, files::add);
      Set<String> missing = NeededFiles.of(table);
      missing.removeAll(files);
      if (!missing.isEmpty()) {
        throw new IllegalStateException("%s lost %s of %s".formatted(who, missing, copy.name()));
      }
      Map<Long, List<String>> bySnapshot = new HashMap<>();
      Set<String> ofDeleteRemovals = new HashSet<>();
      for (Snapshot snapshot : table.snapshots()) {
        if (DataOperations.REPLACE.equals(snapshot.operation())
            && snapshot.summary().containsKey(SnapshotSummary.REMOVED_DELETE_FILES_PROP)) {
          ofDeleteRemovals.addAll(NeededFiles.of(table, List.of(snapshot)));
        }
        bySnapshot.put(snapshot.snapshotId(), rows(table, snapshot.snapshotId()));
      }
      Map<String, List<String>> byRef = new HashMap<>();
      for (String ref : table.refs().keySet()) {
        byRef.put(ref, rows(table, table.snapshot(ref).snapshotId()));
      }
      states.add(
          new State(files, NeededFiles.metadataFiles(table), ofDeleteRemovals, bySnapshot, byRef));
    }
    return states;
  }

  private static List<String> rows(Table table, long snapshotId) throws IOException {
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table).useSnapshot(snapshotId).build()) {
      return StreamSupport.stream(rows.spliterator(), false)
          .map(Record::toString)
          .sorted()
          .toList();
    }
  }
}

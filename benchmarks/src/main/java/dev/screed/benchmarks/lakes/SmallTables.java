package dev.screed.benchmarks.lakes;

import dev.screed.benchmarks.tables.FileShape;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.report.UpkeepOutcome;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** Small tables as streaming jobs leave them, and what maintenance must make of them. */
public final class SmallTables {
  private static final int NAMESPACES = 5;
  private static final int SAMPLE = 10;

  private final SqlLake lake;
  private final List<String> names;
  private final List<Path> orphans;
  private final Map<String, List<String>> sampledRows = new HashMap<>();

  public SmallTables(SqlLake lake, int count) throws Exception {
    this.lake = lake;
    for (int i = 0; i < NAMESPACES; i++) {
      lake.createNamespace("team" + i);
    }
    names = IntStream.range(0, count).mapToObj(i -> "team" + i % NAMESPACES + ".t" + i).toList();
    orphans = names.parallelStream().map(name -> createWithOrphan(lake, name)).toList();
    // A step that is no multiple of the namespaces reaches them all.
    for (int i = 0; i < count; i += count / SAMPLE + 1) {
      List<String> rows = lake.rows(names.get(i));
      check(rows.size() == FileShape.rows(SqlLake.SMALL), names.get(i) + " was made wrongly");
      sampledRows.put(names.get(i), rows);
    }
  }

  /** The flags of a run that maintains them all. */
  public String[] flags(Path report) {
    return new String[] {
      "--catalog=" + lake.file(), "--table=*.*", "--maintain", "--report=" + report
    };
  }

  public void checkMaintained(Report report) throws Exception {
    checkRows(report, Status.COMPACTED);
    for (Report.TableRow row : report.tables()) {
      check(row.after().files() == 2, "Not one file in each partition: " + row);
    }
    for (Path orphan : orphans) {
      check(!Files.exists(orphan), orphan + " is still there");
    }
    for (String table : sampledRows.keySet()) {
      check(lake.liveFiles(table) == 2, table + " has " + lake.liveFiles(table) + " files");
      check(lake.snapshots(table) == 1, table + " has " + lake.snapshots(table) + " snapshots");
    }
  }

  public void checkLeftAlone(Report report) throws Exception {
    checkRows(report, Status.NOTHING_TO_DO);
    for (Report.TableRow row : report.tables()) {
      check(
          row.upkeep().stream().noneMatch(task -> task.outcome() == UpkeepOutcome.DONE),
          "Upkeep was left over: " + row);
    }
  }

  private void checkRows(Report report, Status expected) throws Exception {
    List<String> reported = report.tables().stream().map(Report.TableRow::table).sorted().toList();
    check(reported.equals(names.stream().sorted().toList()), "The report has " + reported);
    for (Report.TableRow row : report.tables()) {
      check(row.status() == expected && !row.workLeft(), "Expected " + expected + ": " + row);
    }
    for (Map.Entry<String, List<String>> table : sampledRows.entrySet()) {
      check(lake.rows(table.getKey()).equals(table.getValue()), table.getKey() + "'s rows changed");
    }
  }

  private static Path createWithOrphan(SqlLake lake, String name) {
    try {
      Path orphan = lake.createSmall(name).resolve("data-" + UUID.randomUUID() + "-0.parquet");
      return Files.setLastModifiedTime(
          Files.writeString(orphan, "PAR1"),
          FileTime.from(Instant.now().minus(Duration.ofDays(30))));
    } catch (Exception e) {
      throw new IllegalStateException("Cannot make " + name, e);
    }
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }
}

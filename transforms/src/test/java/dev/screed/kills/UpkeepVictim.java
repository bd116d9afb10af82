package dev.screed.kills;

import dev.screed.report.Report;
import dev.screed.table.TableRef;
import dev.screed.testing.Runs;
import dev.screed.transforms.Compact;
import java.util.List;

/** A process that maintains two tables by path and one in a catalog. */
public final class UpkeepVictim {
  private UpkeepVictim() {}

  public static void main(String[] args) {
    List<TableRef> tables =
        List.of(
            TableRef.path(args[0]), TableRef.path(args[1]), TableRef.inCatalog(args[2], args[3]));
    Report report = Runs.run(maintain(tables));
    System.out.println(report.tables());
    System.exit(report.status().exitCode());
  }

  static Compact maintain(List<TableRef> tables) {
    return Victim.compact(tables).withMaintain(true);
  }
}

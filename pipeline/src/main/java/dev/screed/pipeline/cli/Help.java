package dev.screed.pipeline.cli;

import java.util.List;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Help.ColorScheme;
import picocli.CommandLine.Help.Column;
import picocli.CommandLine.Help.TextTable;

/** What the program says about itself. */
public final class Help {
  private static final Column NAME = new Column(28, 2, Column.Overflow.SPAN);
  private static final Column TEXT = new Column(72, 0, Column.Overflow.WRAP);

  private static final String USAGE =
      """
      Screed compacts Iceberg tables, Paimon tables and plain directories.

      Usage: screed --table=PATH [flags]

        --demo                                          try it on a sample table
        --table=/lake/events --dryRun                   see the plan, and change nothing
        --table=/lake/events --htmlReport=run.html      compact, and see why it helped
        --catalog=lake.properties --table=db.events     compact a table of a catalog
        --table=/landing/avro --output=/lake/parquet    convert a directory
      """;

  private static final String NOTES =
      """

      Write --dryRun or --dry-run, and --mode=full or --mode full. "..." marks a comma-separated list.
      Other flags go to Beam, such as --runner=flink --parallelism=8.
      Exit codes: 0 done; 1 failed; 2 refused, and nothing was changed; 3 conflicted, so run again.
      """;

  private Help() {}

  public static String brief() {
    return USAGE + "\n--help lists the flags.\n";
  }

  public static boolean isAskedFor(List<String> words) {
    return words.equals(List.of("help"))
        || words.stream().anyMatch(word -> Flags.HELP.isIn(word) || word.matches("-(h|help|\\?)"));
  }

  public static String full() {
    StringBuilder help = new StringBuilder(USAGE);
    for (Flags.Group group : Flags.GROUPS) {
      TextTable table = TextTable.forColumns(new ColorScheme.Builder(Ansi.OFF).build(), NAME, TEXT);
      for (Flag<?> flag : group.flags()) {
        String byDefault = flag.byDefault().map(value -> "(default: " + value + ")").orElse("");
        // A line of its own, if need be, or it would be wrapped inside a property's key.
        String gap = flag.meaning().length() + byDefault.length() < TEXT.width ? " " : "\n";
        table.addRowValues(flag.synopsis(), (flag.meaning() + gap + byDefault).strip());
      }
      help.append('\n').append(group.title()).append('\n').append(table);
    }
    return help.append(NOTES).toString();
  }
}

package dev.screed.pipeline;

import dev.screed.engine.RunReport;
import dev.screed.error.Failure;
import dev.screed.pipeline.cli.Arguments;
import dev.screed.pipeline.cli.FlagWording;
import dev.screed.pipeline.cli.Flags;
import dev.screed.pipeline.cli.Help;
import dev.screed.pipeline.cli.TransformSetup;
import dev.screed.pipeline.console.HumanText;
import dev.screed.pipeline.console.Terminal;
import dev.screed.pipeline.demo.DemoTable;
import dev.screed.pipeline.startup.CompilerFocus;
import dev.screed.report.Status;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * One run of the command line.
 *
 * @param ownsProcess if so, Ctrl-C and SIGTERM stop the run in good order
 */
record Program(Terminal out, Terminal err, boolean ownsProcess) {
  Program(PrintStream out, PrintStream err) {
    this(Terminal.piped(out), Terminal.piped(err), false);
  }

  int run(List<String> words) {
    if (words.isEmpty()) {
      Help.brief().lines().forEach(err::line);
      return Status.REFUSED.exitCode();
    }
    if (Help.isAskedFor(words)) {
      Help.full().lines().forEach(out::line);
      return 0;
    }
    if (ownsProcess) {
      CompilerFocus.start();
    }
    try {
      return run(new Arguments(words));
    } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
      return explain(e).exitCode();
    }
  }

  /** Prints why a run ended without a report, and returns how it ended. */
  Status explain(Throwable thrown) {
    boolean refused = thrown instanceof Refusal;
    LoggerFactory.getLogger(Program.class).error("The run stopped", thrown);
    String stopped =
        " The run stopped, and keeps whatever it had committed. A rerun is safe, and --verbose"
            + " shows more.";
    String cause = HumanText.sentence(FlagWording.of(Failure.describe(thrown)));
    err.error(cause + (refused ? " Nothing was changed." : stopped));
    return refused ? Status.REFUSED : Status.FAILED;
  }

  private int run(Arguments args) throws IOException {
    if (args.isOn(Flags.VERSION)) {
      out.line("screed " + RunReport.screedVersion());
      return 0;
    }
    return new Rounds(this, args).run();
  }

  List<TableRef> tables(Arguments args) throws IOException {
    List<TableRef> tables = TransformSetup.tables(args);
    Optional<DemoTable> sample = args.get(Flags.DEMO);
    if (sample.isPresent() != tables.isEmpty()) {
      throw new Refusal(
          sample.isPresent()
              ? "--demo makes its own table, so it cannot go with --table. Keep one."
              : "No table is named. Give --table=PATH, or try --demo; --help lists the flags.");
    }
    if (sample.isEmpty()) {
      return tables;
    }
    Path folder = Files.createTempDirectory("screed-demo-");
    if (!args.isOn(Flags.QUIET)) {
      err.line("Building a sample table in " + folder);
    }
    return List.of(sample.get().build(folder));
  }
}

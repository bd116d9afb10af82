package dev.screed.pipeline;

import dev.screed.report.ScreedVersion;
import dev.screed.report.Status;
import dev.screed.table.Failure;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import dev.screed.transforms.RunControl;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.beam.sdk.options.PipelineOptions;
import org.slf4j.LoggerFactory;

/** One run of the command line. The one place where outcomes become exit codes. */
final class Program {
  private final PrintStream out;
  private final PrintStream err;

  Program(PrintStream out, PrintStream err) {
    this.out = out;
    this.err = err;
  }

  int run(List<String> args) {
    try {
      return run(new Arguments(args));
    } catch (IOException | RuntimeException e) {
      boolean refused = e instanceof Refusal;
      err.println(
          Terminal.plain(
              "error: "
                  + Failure.describe(e)
                  + (refused
                      ? " Nothing was changed."
                      : " The run stopped. A rerun is safe, and --verbose shows more.")));
      LoggerFactory.getLogger(Program.class).error("The run stopped", e);
      return (refused ? Status.REFUSED : Status.FAILED).exitCode();
    }
  }

  private int run(Arguments args) throws IOException {
    if (args.isOn(Flag.HELP) || args.isOn(Flag.VERSION)) {
      out.print(args.isOn(Flag.HELP) ? help() : "screed " + ScreedVersion.get() + "\n");
      return 0;
    }
    Function<Compact, Compact> settings = CompactFlags.settings(args);
    PipelineOptions options = BeamFlags.parse(args.forBeam());
    Optional<String> reportFile = args.text(Flag.REPORT).map(Locations::resolve);
    Launcher.Ending ending;
    try (RunControl control = RunControl.open()) {
      ending =
          new Launcher(options, reportFile.orElse(null), control)
              .run(Compact.tables(tables(args)), settings);
    }
    if (ending.report() == null) {
      out.println(
          ending.status() == Status.RUNNING
              ? "Submitted."
              : "The run ended as " + ending.status().label() + ". Use --report for the details.");
      return ending.status() == Status.RUNNING ? 0 : ending.status().exitCode();
    }
    new Summary(ending.report()).print(out, err);
    return ending.status().exitCode();
  }

  private List<TableRef> tables(Arguments args) throws IOException {
    List<TableRef> tables = CompactFlags.tables(args);
    Optional<Sample> sample = args.parsed(Flag.DEMO, "one of " + Sample.names(), Sample::named);
    if (sample.isPresent() != tables.isEmpty()) {
      throw new Refusal(
          sample.isPresent()
              ? "--demo makes its own table, so it cannot go with --table. Keep one."
              : "No table is named. Give --table=PATH, or try --demo; --help lists the flags.");
    }
    if (sample.isEmpty()) {
      return tables;
    }
    java.nio.file.Path folder = Files.createTempDirectory("screed-demo-");
    err.println("Building a sample table in " + folder);
    return List.of(sample.get().build(folder));
  }

  private static String help() {
    StringBuilder help = new StringBuilder("Usage: java -jar screed.jar --table=PATH [flags]\n\n");
    for (Flag flag : Flag.values()) {
      help.append("  %-26s %s\n".formatted(flag.usage(), flag.help()));
    }
    return help.append("\nOther flags go to Beam, such as --runner=FlinkRunner --parallelism=8.\n")
        .toString();
  }
}

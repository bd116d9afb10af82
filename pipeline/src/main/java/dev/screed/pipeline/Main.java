package dev.screed.pipeline;

import dev.screed.error.Failure;
import dev.screed.error.Secrets;
import dev.screed.pipeline.cli.Arguments;
import dev.screed.pipeline.cli.FlagWording;
import dev.screed.pipeline.cli.Flags;
import dev.screed.pipeline.console.LinePrinter;
import dev.screed.pipeline.console.Terminal;
import dev.screed.table.Refusal;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.LogManager;
import java.util.stream.Stream;

/** The entry point of {@code screed}, of {@code java -jar screed.jar} and of {@code flink run}. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    if (isCalledByFlink()) {
      runInsideFlink(List.of(args));
      return;
    }
    // Before any library has made a logger.
    boolean verbose = isVerbose(List.of(args));
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", verbose ? "info" : "off");
    if (!verbose) {
      LogManager.getLogManager().reset();
    }

    PrintStream err = System.err;
    System.setErr(LinePrinter.to(line -> err.println(FlagWording.of(Secrets.hide(line)))));
    Program program =
        new Program(Terminal.standard(System.out, 1), Terminal.standard(err, 2), true);
    // Libraries leave threads behind, and Hadoop's shutdown hook needs its classes still loadable.
    System.exit(program.run(List.of(args)));
  }

  private static boolean isVerbose(List<String> args) {
    try {
      return args.stream().anyMatch(Flags.VERBOSE::isIn) && new Arguments(args).isOn(Flags.VERBOSE);
    } catch (Refusal mistake) {
      // The program reads the arguments again, and reports it.
      return false;
    }
  }

  /** Asked of the stack, so that a local run loads none of Flink's classes. */
  private static boolean isCalledByFlink() {
    String caller = "org.apache.flink.client.program.PackagedProgram";
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals(caller)));
  }

  /** The JVM may be a JobManager, so its logs, its streams and its life are left alone. */
  private static void runInsideFlink(List<String> args) {
    boolean namesRunner = args.stream().anyMatch(arg -> arg.matches("(?is)--runner(=.*)?"));
    List<String> words =
        namesRunner || args.isEmpty()
            ? args
            : Stream.concat(args.stream(), Stream.of("--runner=FlinkRunner")).toList();
    List<String> errors = new CopyOnWriteArrayList<>();
    PrintStream err =
        LinePrinter.to(
            line -> {
              System.err.println(line);
              if (line.startsWith("error: ")) {
                errors.add(line);
              }
            });
    int exitCode = new Program(System.out, err).run(words);
    if (exitCode != 0) {
      // An exception is all that Flink's web page and its operator show.
      String error = errors.stream().findFirst().orElse("");
      throw new Failure("Screed ended with exit code %d. %s".formatted(exitCode, error).strip());
    }
  }
}

package dev.screed.pipeline;

import dev.screed.error.Failure;
import dev.screed.error.Secrets;
import dev.screed.pipeline.cli.Arguments;
import dev.screed.pipeline.cli.FlagWording;
import dev.screed.pipeline.cli.Flags;
import dev.screed.pipeline.console.LinePrinter;
import dev.screed.pipeline.console.Terminal;
import dev.screed.report.Status;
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
    if (isCalledBy("org.apache.flink.client.program.PackagedProgram")) {
      runInsideFlink(withRunner("FlinkRunner", List.of(args)));
      return;
    }
    if (isCalledBy("org.apache.spark.deploy.")) {
      System.err.println(
          "error: Started like this, Screed would use Spark's versions of Parquet, Avro and ORC."
              + " Submit screed-spark.jar, which `mvn -Pspark package` builds, with no --class."
              + " Nothing was changed.");
      System.exit(Status.REFUSED.exitCode());
    }
    // Libraries leave threads behind, and Hadoop's shutdown hook needs its classes still loadable.
    System.exit(run(List.of(args)));
  }

  /** Runs the program in a process that is its own, and returns the exit code. */
  public static int run(List<String> args) {
    // Before any library has made a logger.
    boolean verbose = isVerbose(args);
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", verbose ? "info" : "off");
    if (!verbose) {
      LogManager.getLogManager().reset();
    }

    PrintStream err = System.err;
    System.setErr(LinePrinter.to(line -> err.println(FlagWording.of(Secrets.hide(line)))));
    Program program =
        new Program(Terminal.standard(System.out, 1), Terminal.standard(err, 2), true);
    return program.run(args);
  }

  /** Under a cluster's own client, a run that names no runner is for that cluster. */
  public static List<String> withRunner(String runner, List<String> args) {
    boolean namesRunner = args.stream().anyMatch(arg -> arg.matches("(?is)--runner(=.*)?"));
    return namesRunner || args.isEmpty()
        ? args
        : Stream.concat(args.stream(), Stream.of("--runner=" + runner)).toList();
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
  private static boolean isCalledBy(String caller) {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().startsWith(caller)));
  }

  /** The JVM may be a JobManager, so its logs, its streams and its life are left alone. */
  private static void runInsideFlink(List<String> args) {
    List<String> errors = new CopyOnWriteArrayList<>();
    PrintStream err =
        LinePrinter.to(
            line -> {
              System.err.println(line);
              if (line.startsWith("error: ")) {
                errors.add(line);
              }
            });
    int exitCode = new Program(System.out, err).run(args);
    if (exitCode != 0) {
      // An exception is all that Flink's web page and its operator show.
      String error = errors.stream().findFirst().orElse("");
      throw new Failure("Screed ended with exit code %d. %s".formatted(exitCode, error).strip());
    }
  }
}

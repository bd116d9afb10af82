package dev.screed.engine;

import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.error.Secrets;
import dev.screed.io.SharedConnections;
import dev.screed.table.Refusal;
import java.io.IOError;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.hadoop.fs.FSError;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A refusal or a failure, travelling as a value so that other tables and groups go on.
 *
 * @param refusal whether Screed declined before writing anything
 */
public record Problem(boolean refusal, String message) {
  /** Ends work at a stop or a time limit. That is no failure: the next run does the work. */
  static final String CUT_SHORT =
      "The run was stopped before this was committed. Run again to finish.";

  private static final Logger LOG = LoggerFactory.getLogger(Problem.class);

  /** The runner could not take an output. That fails the bundle, which the runner may try again. */
  private static final class RunnerFailure extends Error {
    RunnerFailure(RuntimeException cause) {
      super(cause);
    }
  }

  boolean isCutShort() {
    return message.equals(CUT_SHORT);
  }

  /** For an output from within {@link #guard}. */
  static void handToRunner(Runnable output) {
    try {
      output.run();
    } catch (RuntimeException e) {
      throw new RunnerFailure(e);
    }
  }

  /** Runs the work, and turns whatever stops it into a result, unless the runner cancelled it. */
  static <T> T guard(Callable<T> work, Function<Problem, T> otherwise) {
    try {
      return work.call();
    } catch (Exception | FSError | IOError | LinkageError | VirtualMachineError e) {
      // Hadoop reports a full local disk as an Error, and the JVM so reports a lost mapped file.
      if (Thread.interrupted() || FailureCauses.areInterrupt(e)) {
        throw new Failure(CUT_SHORT, Secrets.hide(e));
      }
      Problem problem = new Problem(e instanceof Refusal, Failure.describe(e));
      if (!problem.isCutShort()) {
        LOG.warn("A step stopped", Secrets.hide(e));
      }
      if (!problem.isCutShort() && !problem.refusal) {
        // The failure may have spoilt a connection that other tables would go on to use.
        SharedConnections.retireAll();
      }
      return otherwise.apply(problem);
    }
  }
}

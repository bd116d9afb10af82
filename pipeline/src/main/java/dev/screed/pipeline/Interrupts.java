package dev.screed.pipeline;

import dev.screed.report.Status;
import dev.screed.transforms.RunControl;
import java.io.PrintStream;
import java.util.List;
import org.apache.hadoop.service.launcher.IrqHandler;

/**
 * Turns Ctrl-C and SIGTERM into a stop. A shutdown hook would not do: Hadoop's and Flink's run
 * beside it, and close what the clean-up needs.
 */
final class Interrupts {
  private Interrupts() {}

  /** A second signal ends the process at once, which is as safe as any kill. */
  static void bind(RunControl control, PrintStream err) {
    for (String signal : List.of(IrqHandler.CONTROL_C, IrqHandler.SIGTERM)) {
      new IrqHandler(
              signal,
              unused -> {
                if (control.isStopped()) {
                  Runtime.getRuntime().halt(Status.FAILED.exitCode());
                }
                err.println(
                    "Stopping, and removing what is not committed. Interrupt again to leave at"
                        + " once.");
                control.stop();
              })
          .bind();
    }
  }
}

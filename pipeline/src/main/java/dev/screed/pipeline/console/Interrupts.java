package dev.screed.pipeline.console;

import dev.screed.report.Status;
import dev.screed.transforms.RunControl;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.service.launcher.IrqHandler;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Turns Ctrl-C and SIGTERM into a stop. A shutdown hook would not do: Hadoop's and Flink's run
 * beside it, and close what the clean-up needs.
 */
public final class Interrupts {
  private final CountDownLatch signal = new CountDownLatch(1);
  private final Terminal err;
  private @Nullable RunControl running;
  private boolean stoppedARun;

  public Interrupts(Terminal err) {
    this.err = err;
  }

  /** A second signal ends the process at once, which is as safe as any kill. */
  public void bind() {
    try {
      new IrqHandler(IrqHandler.CONTROL_C, unused -> receive()).bind();
      new IrqHandler(IrqHandler.SIGTERM, unused -> receive()).bind();
    } catch (IllegalArgumentException e) {
      // The JVM was started with -Xrs, so a signal kills it.
      LoggerFactory.getLogger(Interrupts.class).info("Cannot handle signals", e);
    }
  }

  /** A signal now stops this run. */
  public synchronized void guard(RunControl control) {
    running = control;
    if (came()) {
      control.stop();
    }
  }

  public synchronized void release() {
    running = null;
    stoppedARun = came();
  }

  /** Whether the signal came before the last {@link #release}. */
  public synchronized boolean stoppedARun() {
    return stoppedARun;
  }

  private boolean came() {
    return signal.getCount() == 0;
  }

  /** Waits. Where the process is someone else's, an interrupt of the thread is the signal. */
  public boolean comesWithin(Duration time) {
    try {
      return signal.await(time.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }

  private void receive() {
    RunControl control;
    synchronized (this) {
      if (came()) {
        Runtime.getRuntime().halt(Status.FAILED.exitCode());
      }
      signal.countDown();
      control = running;
    }
    // Outside the lock, since a cluster may be slow to cancel, and a second signal must get in.
    if (control != null) {
      err.line(
          "Stopping. Finished work is committed, and the rest is left for the next run. Interrupt"
              + " again to leave at once.");
      control.stop();
    }
  }
}

package dev.screed.pipeline.console;

import static dev.screed.pipeline.console.Terminal.Style.FAINT;
import static dev.screed.pipeline.console.Terminal.Style.PLAIN;
import static dev.screed.pipeline.console.Terminal.Style.STRONG;

import dev.screed.config.ByteSizes;
import dev.screed.pipeline.console.Terminal.Span;
import dev.screed.transforms.Progress;
import dev.screed.transforms.RunControl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Shows a run's progress: redrawn in place on a terminal, and elsewhere a line now and then. */
public final class ProgressView implements AutoCloseable {
  private static final Duration BETWEEN_FRAMES = Duration.ofMillis(200);
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(30);

  private final Terminal terminal;
  private final boolean live;
  private @Nullable RunPace pace;
  private Duration lastLine = Duration.ZERO;
  private boolean closed;

  /** Logs would tear a display that is drawn in place, so beside them it is plain lines. */
  public ProgressView(Terminal terminal, boolean besideLogs) {
    this.terminal = terminal;
    this.live = terminal.isInteractive() && !besideLogs;
  }

  /** Shows the run's progress several times a second, until this is closed. */
  public void follow(RunControl control) {
    long began = System.nanoTime();
    Runnable refresh =
        () -> {
          while (tick(control, Duration.ofNanos(System.nanoTime() - began))) {
            LockSupport.parkNanos(BETWEEN_FRAMES.toNanos());
          }
        };
    Thread thread = new Thread(refresh, "screed-progress");
    thread.setDaemon(true);
    thread.start();
  }

  private synchronized boolean tick(RunControl control, Duration now) {
    if (!closed) {
      show(control.progress(), now);
    }
    return !closed;
  }

  /** {@code now} is the time since the run began. */
  void show(Progress progress, Duration now) {
    Optional<RunPace.Estimate> rewrite =
        estimate(progress, now).filter(any -> progress.phase() == Progress.Phase.REWRITING);
    String waiting = "%s (%s)".formatted(activity(progress.phase()), HumanText.roughTime(now));
    if (live) {
      terminal.draw(rewrite.map(this::frame).orElse(List.of(List.of(FAINT.of(waiting)))));
    } else if (now.minus(lastLine).compareTo(BETWEEN_LINES) >= 0) {
      lastLine = now;
      note(rewrite.map(ProgressView::sentence).orElse(waiting));
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    terminal.draw(List.of());
  }

  /** Announces the work when its size is first known. */
  private Optional<RunPace.Estimate> estimate(Progress progress, Duration now) {
    if (pace == null) {
      long bytes = progress.shards().stream().mapToLong(Progress.Shard::plannedBytes).sum();
      if (bytes == 0 || progress.phase() != Progress.Phase.REWRITING) {
        return Optional.empty();
      }
      pace = new RunPace(now);
      long busy = progress.shards().stream().filter(shard -> shard.plannedBytes() > 0).count();
      note("Rewriting %s on %s".formatted(ByteSizes.format(bytes), HumanText.count(busy, "shard")));
    }
    return Optional.of(pace.read(progress.shards(), now));
  }

  private void note(String text) {
    terminal.line(live ? text : "progress: " + text);
  }

  private List<List<Span>> frame(RunPace.Estimate estimate) {
    List<List<Span>> lines = new ArrayList<>();
    Span share = STRONG.of(" %4s ".formatted(percent(estimate.share())));
    lines.add(List.of(terminal.bar(estimate.share()), share, PLAIN.of(figures(estimate))));
    estimate.slowest().ifPresent(shard -> lines.add(List.of(FAINT.of(slowest(shard)))));
    return lines;
  }

  private static String sentence(RunPace.Estimate estimate) {
    String slowest = estimate.slowest().map(shard -> "; " + slowest(shard)).orElse("");
    return percent(estimate.share()) + ", " + figures(estimate) + slowest;
  }

  private static String figures(RunPace.Estimate estimate) {
    long rate = estimate.bytesPerSecond();
    String speed = rate == 0 ? "" : ", " + ByteSizes.format(rate) + "/s";
    String left =
        estimate.timeLeft().map(time -> ", " + HumanText.roughTime(time) + " left").orElse("");
    return ByteSizes.format(estimate.doneBytes()) + " done" + speed + left;
  }

  private static String slowest(RunPace.Slowest slowest) {
    return "slowest is shard %s, at %s with %s to go"
        .formatted(
            slowest.shard(), percent(slowest.share()), ByteSizes.format(slowest.bytesLeft()));
  }

  private static String percent(double share) {
    return (int) (100 * share) + "%";
  }

  private static String activity(Progress.Phase phase) {
    return switch (phase) {
      case STARTING -> "Waiting for the job";
      case PLANNING -> "Planning";
      case REWRITING -> "Rewriting";
      case COMMITTING -> "Committing";
      case UPKEEP -> "Doing the upkeep";
      case STOPPING -> "Stopping";
    };
  }
}

package dev.screed.config;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** When a run with {@code withMaxDuration} must be done with what. Without it, there is no end. */
public record TimeLimit(Instant start, @Nullable Duration length) {
  /** The rest is for the last commits, and for what upkeep fits. */
  private static final double SHARE_FOR_WRITING = 0.98;

  /** A warehouse that takes longer to open should still get some work done. */
  private static final double SHARE_FOR_OPENING = 0.7;

  public static TimeLimit of(Settings settings) {
    return new TimeLimit(settings.startedAt(), settings.dryRun() ? null : settings.maxDuration());
  }

  public boolean isOver() {
    return microsUntil(1) <= 0;
  }

  public boolean isTooLateToOpen() {
    return microsUntil(SHARE_FOR_OPENING) <= 0;
  }

  public long microsLeftToWrite() {
    return microsUntil(SHARE_FOR_WRITING);
  }

  /** Of the whole limit. */
  public long micros() {
    return length == null ? Long.MAX_VALUE : length.toMillis() * 1000;
  }

  private long microsUntil(double share) {
    return length == null
        ? Long.MAX_VALUE
        : Math.round(share * (double) micros())
            - Duration.between(start, Instant.now()).toMillis() * 1000;
  }
}

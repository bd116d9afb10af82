package dev.screed.transforms;

import dev.screed.config.WorkBounds;
import dev.screed.engine.RunContext;

/** Lets tests of the engine start from a {@link Compact}. */
public final class CompactInternals {
  private CompactInternals() {}

  public static RunContext.Builder runOf(Compact compact) {
    return compact.run().toBuilder();
  }

  /** So that a small table is listed in shares, and committed in units. */
  public static Compact within(WorkBounds bounds, Compact compact) {
    return new Compact(runOf(compact).bounds(bounds).build());
  }
}

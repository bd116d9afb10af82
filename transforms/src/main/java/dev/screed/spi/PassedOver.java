package dev.screed.spi;

import dev.screed.table.Labelled;

/** As the cause of a refusal, says that a pattern skips the table, where its name would fail. */
public final class PassedOver extends RuntimeException {
  /** The labels are in the report. */
  public enum Why implements Labelled {
    VIEW,
    OTHER_FORMAT,
    DISABLED,
    EXCLUDED,
    /** It stands for all tables of a namespace that could not be listed. */
    UNLISTED
  }

  private final Why why;

  public PassedOver(Why why) {
    super(why.label());
    this.why = why;
  }

  public Why why() {
    return why;
  }
}

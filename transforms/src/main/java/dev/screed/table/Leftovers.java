package dev.screed.table;

import java.util.List;
import java.util.stream.Stream;

/** Suppressed in a rewrite's failure: the outputs that it could not remove, for another try. */
public final class Leftovers extends Exception {
  private static final long serialVersionUID = 1L;

  private final transient Rewritten outputs;

  /** The arguments are what the kind's {@link TableSession#discard} needs. */
  public Leftovers(List<NewFile> files, Bytes handle) {
    super("Some outputs could not be removed.");
    this.outputs = new Rewritten(0, 0, files, List.of(), handle);
  }

  public static List<Rewritten> of(Throwable failure) {
    return Stream.of(failure.getSuppressed())
        .filter(Leftovers.class::isInstance)
        .map(left -> ((Leftovers) left).outputs)
        .toList();
  }
}

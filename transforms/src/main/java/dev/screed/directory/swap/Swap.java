package dev.screed.directory.swap;

import java.util.List;

/** What is to happen in one folder. This is a stored format. */
public record Swap(List<Output> publish, List<Stamp> remove) {
  /** A finished file under a hidden name, and the name that it is to have. */
  public record Output(String staged, String name, long bytes) {}
}

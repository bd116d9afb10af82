package dev.screed.table;

/**
 * A table of this run.
 *
 * @param index its position in the run
 * @param kind the {@link TableKind#name} of its kind
 */
public record PinnedTable(int index, TableRef ref, String kind, Pin pin) {
  public Policy policy() {
    return pin.policy();
  }
}

package dev.screed.model;

/**
 * What a table kind allows to be done with the files of a group.
 *
 * @param damaged whether a file cannot be read. Such a group is planned whatever its sizes, so that
 *     it fails in plain sight.
 */
public record GroupTraits(Division division, Order order, Picker picker, boolean damaged) {
  /** Whether several writers may share the group. */
  public enum Division {
    BY_TASKS,
    /** By ranges of keys, as far as its one task has slices. */
    BY_KEYS,
    /** By ranges of the sorted rows. Each writer reads all the files, and keeps its own range. */
    BY_SORT_ORDER,
    NONE
  }

  /** What becomes of the order of the group's rows. */
  public enum Order {
    /** Any files may be merged. */
    ANY,
    /** Only neighbours are merged. */
    KEPT,
    /** All rows are sorted, so that outputs do not overlap. */
    SORTED,
    /** Files are sorted runs of a merge tree, and the rows of one key become one. */
    MERGED_BY_KEY,
    /** The files stay as they are, and only their deletes are written anew. */
    UNTOUCHED
  }

  /** Who chooses the files to rewrite. */
  public enum Picker {
    SIZE_RULES,
    TABLE_KIND
  }

  public static final GroupTraits UNORDERED =
      new GroupTraits(Division.BY_TASKS, Order.ANY, Picker.SIZE_RULES, false);
  public static final GroupTraits CLUSTERED =
      new GroupTraits(Division.BY_SORT_ORDER, Order.SORTED, Picker.SIZE_RULES, false);
  public static final GroupTraits CLUSTERED_RUNS =
      new GroupTraits(Division.BY_SORT_ORDER, Order.SORTED, Picker.TABLE_KIND, false);
  public static final GroupTraits ORDERED =
      new GroupTraits(Division.NONE, Order.KEPT, Picker.SIZE_RULES, false);
  public static final GroupTraits SORTED_RUNS =
      new GroupTraits(Division.BY_KEYS, Order.MERGED_BY_KEY, Picker.TABLE_KIND, false);
  public static final GroupTraits DELETES_ONLY =
      new GroupTraits(Division.BY_TASKS, Order.UNTOUCHED, Picker.SIZE_RULES, false);
  public static final GroupTraits DAMAGED =
      new GroupTraits(Division.NONE, Order.ANY, Picker.SIZE_RULES, true);

  public boolean isDividedByTasks() {
    return division == Division.BY_TASKS;
  }

  public boolean isDividedByKeys() {
    return division == Division.BY_KEYS;
  }

  public boolean isDividedBySortOrder() {
    return division == Division.BY_SORT_ORDER;
  }

  public boolean keepsOrder() {
    return order == Order.KEPT;
  }

  public boolean sortsRows() {
    return order == Order.SORTED;
  }

  public boolean mergesByKey() {
    return order == Order.MERGED_BY_KEY;
  }

  public boolean isPickedByKind() {
    return picker == Picker.TABLE_KIND;
  }

  public boolean rewritesRows() {
    return order != Order.UNTOUCHED;
  }
}

package dev.screed.sort;

import dev.screed.table.Memory;
import dev.screed.table.Ordering;
import dev.screed.table.Settings;
import dev.screed.table.Spill;
import java.nio.file.Path;
import java.util.List;

/**
 * How one writer sorts.
 *
 * @param interleaved whether the columns make a z-order, rather than one deciding after another
 * @param memoryBytes what the sorter may hold before it spills
 */
public record Sorting(
    List<Ordering.Column> columns, boolean interleaved, Path spillFolder, long memoryBytes) {

  /** The sorter takes as much of a writer's memory as the row group beside it may. */
  public static Sorting of(List<Ordering.Column> columns, Settings settings) {
    return of(
        columns,
        settings.ordering().kind() == Ordering.Kind.Z_ORDER && columns.size() > 1,
        settings);
  }

  public static Sorting of(List<Ordering.Column> columns, boolean interleaved, Settings settings) {
    return new Sorting(columns, interleaved, Spill.folder(settings), Memory.perWriter() * 2 / 5);
  }

  public Key newKey() {
    return new Key(columns);
  }

  public Sorter newSorter() {
    MergeSorter sorter = new MergeSorter(spillFolder, memoryBytes);
    return interleaved ? new CurveSorter(columns.size(), spillFolder, sorter) : sorter;
  }
}

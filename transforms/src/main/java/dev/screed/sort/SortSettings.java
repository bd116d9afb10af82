package dev.screed.sort;

import dev.screed.config.RequestedOrder;
import dev.screed.config.Settings;
import dev.screed.memory.MemoryBudget;
import dev.screed.memory.SpillFolder;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/**
 * How one writer sorts.
 *
 * @param interleaved whether the columns make a z-order, rather than one deciding after another
 * @param memoryBytes what the sorter may hold before it spills
 */
public record SortSettings(
    List<RequestedOrder.Column> columns,
    boolean interleaved,
    Path spillFolder,
    long memoryBytes,
    Spills spills) {
  /** How rows lie on the worker's disk. Either way the files are private, and have checksums. */
  public enum Spills {
    ENCRYPTED,
    /** Saves 0.8 s of CPU time a GB each way. Only for rows that lie on such a disk anyway. */
    PLAIN;

    /**
     * A store may encrypt what it holds with no word of it in the table, so only a disk is plain.
     */
    public static Spills forTable(String location, boolean encrypts) {
      boolean local = location.startsWith("file:") || !location.matches("[a-zA-Z][\\w+.-]+:.*");
      return local && !encrypts ? PLAIN : ENCRYPTED;
    }
  }

  public static SortSettings of(
      List<RequestedOrder.Column> columns, Settings settings, MemoryBudget memory) {
    boolean interleaved =
        settings.ordering().kind() == RequestedOrder.Kind.Z_ORDER && columns.size() > 1;
    return new SortSettings(
        columns,
        interleaved,
        SpillFolder.folder(settings),
        memory.heldRowsBytes(),
        Spills.ENCRYPTED);
  }

  public SortSettings withSpills(Spills chosen) {
    return new SortSettings(columns, interleaved, spillFolder, memoryBytes, chosen);
  }

  public BinaryKey newKey() {
    return new BinaryKey(columns);
  }

  public Sorter newSorter() {
    Supplier<SpillFile> files = () -> new SpillFile(spillFolder, spills, SpillFile.BLOCK_BYTES);
    MergeSorter sorter = new MergeSorter(files, memoryBytes);
    return interleaved ? new CurveSorter(columns.size(), files.get(), sorter) : sorter;
  }
}

package dev.screed.sort;

import dev.screed.config.RequestedOrder;
import dev.screed.config.Settings;
import dev.screed.memory.MemoryBudget;
import dev.screed.memory.SpillFolder;
import dev.screed.model.KeyShare;
import java.nio.file.Path;
import java.util.List;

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

  public KeySample newSample() {
    return new KeySample(interleaved);
  }

  /** For one writer's share of the rows that the sample was taken of. */
  public RangeSorter newSorter(KeySample sample, KeyShare share) {
    return new RangeSorter(
        sample,
        interleaved ? sample.curve(columns.size()) : null,
        share,
        new MergeSorter(this::newSpillFile, memoryBytes));
  }

  public Sorter newSorter() {
    MergeSorter sorter = new MergeSorter(this::newSpillFile, memoryBytes);
    return interleaved ? new CurveSorter(columns.size(), newSpillFile(), sorter) : sorter;
  }

  private SpillFile newSpillFile() {
    return new SpillFile(spillFolder, spills, SpillFile.BLOCK_BYTES);
  }
}

package dev.screed.model;

import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.serde.RecordSeries;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Files of several groups of one table, encoded as they are listed. Runners charge by the element,
 * and a listing that kept its objects would spend a third of its time in the garbage collector.
 *
 * @param listing the same for all batches of one listing of the table
 * @param ends the number of the share, if this is the last batch that it has for its key
 */
public record FileBatch(int table, String listing, @Nullable Integer ends, Bytes entries) {
  private record Owner(Group group) implements RecordCodec.Shared {}

  private record Entry(Owner owner, LiveFile file) {}

  public static final class Builder {
    private final RecordSeries<Entry> entries = new RecordSeries<>();

    public void add(Group group, LiveFile file) {
      entries.add(new Entry(new Owner(group), file));
    }

    public FileBatch build(int table, String listing, @Nullable Integer ends) {
      return new FileBatch(table, listing, ends, entries.toBytes());
    }
  }

  public void addTo(Map<Group, List<LiveFile>> groups) {
    Function<Group, List<LiveFile>> none = group -> new ArrayList<>();
    RecordSeries.forEach(
        Entry.class, entries, one -> groups.computeIfAbsent(one.owner.group, none).add(one.file));
  }
}

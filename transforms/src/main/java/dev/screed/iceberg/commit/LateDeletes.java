package dev.screed.iceberg.commit;

import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.iceberg.deletes.PositionFiles;
import dev.screed.iceberg.rewrite.DeletedRows;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.model.ChangeSet;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.spi.WriterContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows of one group's inputs that were deleted by position after the pin, and the delete files
 * that take them from its outputs. It keeps what it has read, so that another round costs only what
 * is new.
 */
final class LateDeletes {
  /** {@code rows} are counted among those that the rewrite kept of the file. */
  private record Late(InputChanges.Change change, RoaringBitmap dropped, RoaringBitmap rows) {}

  /** Why an input cannot commit. It is {@code lasting} unless another attempt may fare better. */
  record Cause(String why, boolean lasting) {}

  private record Moved(BitSet positions, PositionFiles.Written file) {}

  private final Map<String, Late> byInput = new HashMap<>();
  private final Map<String, Moved> byOutput = new HashMap<>();
  private final IcebergTableView view;

  /** By output, or null if it is to be worked out again. */
  private @Nullable Map<String, BitSet> places;

  LateDeletes(IcebergTableView view) {
    this.view = view;
  }

  boolean isEmpty() {
    return byInput.isEmpty();
  }

  /** Reads what is new. Returns the inputs that cannot commit, each with the cause. */
  NavigableMap<String, Cause> catchUp(ChangeSet group, InputChanges changes) {
    NavigableMap<String, Cause> causes = new TreeMap<>();
    IdentityHashMap<LiveFile, InputChanges.Change> unread = new IdentityHashMap<>();
    for (LiveFile file : group.inputs()) {
      InputChanges.Change change = changes.of(file).orElse(null);
      Late known = byInput.get(file.location());
      if (change == null) {
        places = byInput.remove(file.location()) == null ? places : null;
      } else if (change.deletes() == null) {
        causes.put(file.location(), new Cause(change.by().removed(file.location()), true));
      } else if (known == null || !known.change.equals(change)) {
        unread.put(file, change);
      }
    }
    if (!unread.isEmpty()) {
      places = null;
      try (DeletedRows deleted =
          new DeletedRows(
              view, group.group(), List.copyOf(unread.keySet()), WriterContext.DETACHED.memory())) {
        RowPlaces trail = new RowPlaces(group, view.table().io());
        unread.forEach(
            (file, change) ->
                read(file, change, deleted, trail)
                    .ifPresent(cause -> causes.put(file.location(), cause)));
      }
    }
    return causes;
  }

  /** One delete file for each output that has lost rows. */
  List<PositionFiles.Written> onOutputs(ChangeSet group, PositionFiles writer) throws IOException {
    if (places == null) {
      Map<String, RoaringBitmap> rows = new HashMap<>();
      for (LiveFile input : group.inputs()) {
        Optional.ofNullable(byInput.get(input.location()))
            .ifPresent(late -> rows.put(input.location(), late.rows));
      }
      places = new RowPlaces(group, view.table().io()).of(rows);
    }
    List<PositionFiles.Written> files = new ArrayList<>();
    for (NewFile output : group.outputs()) {
      BitSet positions = places.get(output.location());
      Moved moved = byOutput.get(output.location());
      if (positions != null) {
        if (moved == null
            || !moved.positions.equals(positions)
            || !moved.file.suits(view.table())) {
          moved = new Moved(positions, writer.write(output.location(), positions));
          byOutput.put(output.location(), moved);
        }
        files.add(moved.file);
      }
    }
    return files;
  }

  /** Returns why the file cannot commit, if that is so. */
  private Optional<Cause> read(
      LiveFile file, InputChanges.Change change, DeletedRows deleted, RowPlaces trail) {
    String location = file.location();
    try {
      BitSet now = deleted.of(file.withDeletes(change.applying()));
      if (change.hasTakenBack(file, now, deleted)) {
        return Optional.of(new Cause(change.by().tookBackDeletesOf(location), true));
      }
      Late known = byInput.get(location);
      RoaringBitmap dropped = known == null ? BitSetUtil.bitmapOf(deleted.of(file)) : known.dropped;
      trail.check(file, dropped.getLongCardinality());
      RoaringBitmap rows = new RoaringBitmap();
      now.stream()
          .filter(position -> !dropped.contains(position))
          .forEach(position -> rows.add(position - dropped.rank(position)));
      if (!rows.isEmpty() && !trail.isKnown()) {
        return Optional.of(new Cause(change.by().deletedFromUntraced(location), true));
      }
      byInput.put(location, new Late(change, dropped, rows));
      return Optional.empty();
    } catch (IOException | RuntimeException e) {
      if (FailureCauses.areTransient(e) || FailureCauses.areInterrupt(e)) {
        throw Failure.rewriting(location, e);
      }
      return Optional.of(new Cause(change.by().deletedFromUnreadable(location, e), false));
    }
  }
}

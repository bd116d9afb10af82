package dev.screed.iceberg.commit;

import dev.screed.error.Failure;
import dev.screed.iceberg.rewrite.IcebergRewriteSupport;
import dev.screed.model.ChangeSet;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.model.PartRows;
import dev.screed.model.RewriteResult;
import dev.screed.sort.TracedSorter;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64Bitmap;

/** Where the rows that a group's rewrite kept lie in its outputs. */
final class RowPlaces {
  private static final RoaringBitmap NONE = new RoaringBitmap();

  private final Map<String, PartRows> totals = new HashMap<>();
  private final ChangeSet group;
  private final FileIO io;

  RowPlaces(ChangeSet group, FileIO io) {
    this.group = group;
    this.io = io;
    // Each writer of a sort has read everything.
    group.pieces().stream()
        .limit(sharesASort() ? 1 : Long.MAX_VALUE)
        .flatMap(piece -> piece.trail().stream())
        .forEach(
            part ->
                totals.merge(
                    part.location(),
                    part,
                    (one, next) ->
                        new PartRows(
                            one.location(),
                            true,
                            one.read() + next.read(),
                            one.kept() + next.kept())));
  }

  boolean isKnown() {
    return group.pieces().stream()
        .allMatch(
            piece -> !wasSorted(piece) || IcebergRewriteSupport.sortTraceOf(piece).isPresent());
  }

  /** The deletes that are read again must drop as many rows as they did for the writers. */
  void check(LiveFile input, long dropped) {
    PartRows rows = totals.get(input.location());
    if (rows == null || rows.read() != input.rows() || rows.kept() != input.rows() - dropped) {
      throw new Failure("the writers' counts differ from what its deletes drop");
    }
  }

  /** From the numbers of some inputs' kept rows to the positions in each output. */
  Map<String, BitSet> of(Map<String, RoaringBitmap> keptRows) throws IOException {
    Map<String, BitSet> places = new HashMap<>();
    Map<String, Long> keptBefore = new HashMap<>();
    long unplaced = keptRows.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
    for (RewriteResult piece : group.pieces()) {
      if (sharesASort()) {
        keptBefore.clear();
      }
      Roaring64Bitmap inPiece = new Roaring64Bitmap();
      long offset = 0;
      for (PartRows part : piece.trail()) {
        long end = keptBefore.merge(part.location(), part.kept(), Long::sum);
        long first = end - part.kept();
        for (int row : keptRows.getOrDefault(part.location(), NONE)) {
          if (row >= first && row < end) {
            inPiece.addLong(offset + row - first);
          }
        }
        offset += part.kept();
      }
      if (!inPiece.isEmpty()) {
        long[] rows = inOutputOrder(piece, inPiece);
        spread(rows, piece.files(), places);
        unplaced -= rows.length;
      }
    }
    if (unplaced != 0) {
      throw new Failure(
          "The trace of the sort of %s lacks some rows. Run again."
              .formatted(group.group().label()));
    }
    return places;
  }

  private boolean sharesASort() {
    return group.group().traits().isDividedBySortOrder();
  }

  private long[] inOutputOrder(RewriteResult piece, Roaring64Bitmap rows) throws IOException {
    if (!wasSorted(piece)) {
      return rows.toArray();
    }
    String trace = IcebergRewriteSupport.sortTraceOf(piece).orElseThrow();
    return TracedSorter.placesOf(rows, io.newInputFile(trace).newStream());
  }

  private static void spread(long[] rising, List<NewFile> outputs, Map<String, BitSet> places) {
    int output = 0;
    long first = 0;
    for (long row : rising) {
      while (row >= first + outputs.get(output).rows()) {
        first += outputs.get(output++).rows();
      }
      places
          .computeIfAbsent(outputs.get(output).location(), location -> new BitSet())
          .set(Math.toIntExact(row - first));
    }
  }

  private static boolean wasSorted(RewriteResult piece) {
    return piece.paths().contains(RewritePath.SORT) || piece.paths().contains(RewritePath.MERGE);
  }
}

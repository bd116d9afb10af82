package dev.screed.transforms;

import dev.screed.table.Piece;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionView;

/** Rewrites and commits one wave after another. */
final class Replace
    extends PTransform<PCollectionList<KV<Integer, Piece>>, PCollection<Packed<TableResult>>> {
  private static final long serialVersionUID = 1L;

  private final Run run;
  private final PCollectionView<Iterable<OpenTable>> tables;

  Replace(Run run, PCollectionView<Iterable<OpenTable>> tables) {
    this.run = run;
    this.tables = tables;
  }

  @Override
  public PCollection<Packed<TableResult>> expand(PCollectionList<KV<Integer, Piece>> waves) {
    List<PCollection<Packed<TableResult>>> results = new ArrayList<>();
    for (PCollection<KV<Integer, Piece>> pieces : waves.getAll()) {
      String wave = waves.size() == 1 ? "" : Integer.toString(results.size() + 1);
      // A step does not start before its side inputs are complete.
      List<PCollectionView<?>> after =
          results.isEmpty()
              ? List.of()
              : List.of(results.get(results.size() - 1).apply("Before" + wave, View.asIterable()));
      results.add(
          pieces
              // Takes each shard's pieces to one writer.
              .apply("ByShard" + wave, GroupByKey.create())
              .apply("Rewrite" + wave, new Rewrite(run, tables, after))
              // Fixes the outputs, so that a retried commit sees the same files.
              .apply("ByTable" + wave, GroupByKey.create())
              .apply("Commit" + wave, new Commit(run, tables)));
    }
    return results.size() == 1
        ? results.get(0)
        : PCollectionList.of(results).apply(Flatten.pCollections());
  }
}

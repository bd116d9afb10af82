package dev.screed.paimon.merge;

import dev.screed.columnar.rows.KeySearch;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.model.KeyRange;
import dev.screed.model.KeyShare;
import dev.screed.paimon.mergetree.KeyInterval;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;

/**
 * Finds the keys at which a merge is cut, and their places in its files. The keys come from a
 * sample that depends only on the files and the number of writers, so all of those find the same
 * ones without a word between them.
 */
final class KeyCuts {
  /** Each costs a page of the key's columns, and this many put a range within a few percent. */
  private static final int SAMPLES_PER_WRITER = 64;

  private static final int MOST_SAMPLES = 2048;

  /** Spreads the files' first samples evenly, so that like files are sampled at unlike keys. */
  private static final double GOLDEN_RATIO = 0.6180339887498949;

  private record Sample(BinaryRow key, long position) {}

  /** By file name, in the file's order. */
  private final Map<String, List<Sample>> samples = new HashMap<>();

  private final MergeInputs inputs;
  private final Comparator<InternalRow> order;
  private final RowBatch batch;
  private final KeyInterval keys;

  KeyCuts(MergeJob job, MergeInputs inputs, KeyShare share, int writers) throws IOException {
    this.inputs = inputs;
    this.order = job.view().keyOrder();
    this.batch = inputs.schema().newBatch();
    List<BucketFile> files =
        job.stepsThatRead().stream().flatMap(step -> step.files().stream()).map(job::file).toList();
    if (!share.isAll()) {
      sample(files, Math.min(MOST_SAMPLES, SAMPLES_PER_WRITER * writers));
    }
    // With one key for certain, even if the files are empty.
    List<BinaryRow> sorted =
        Stream.concat(
                Stream.of(files.get(0).meta().minKey()),
                samples.values().stream().flatMap(List::stream).map(Sample::key))
            .sorted(order)
            .toList();
    this.keys =
        new KeyInterval(
            share.from() == 0 ? null : sorted.get(sorted.size() * share.from() / share.of()),
            share.until() == share.of()
                ? null
                : sorted.get(sorted.size() * share.until() / share.of()),
            order);
  }

  KeyInterval keys() {
    return keys;
  }

  /** By name, the rows of each file that lie in the range. */
  Map<String, KeyRange.Span> spansOf(List<BucketFile> files) throws IOException {
    inputs.expectKeysOf(files.stream().filter(this::isCut));
    Map<String, KeyRange.Span> spans = new HashMap<>();
    for (BucketFile file : files) {
      spans.put(file.name(), isCut(file) ? search(file) : keys.allOrNoneOf(file.meta()));
    }
    return spans;
  }

  private void sample(List<BucketFile> files, int wanted) throws IOException {
    double stride =
        Math.max(
            1, (double) files.stream().mapToLong(file -> file.meta().rowCount()).sum() / wanted);
    IntToDoubleFunction start = file -> (0.5 + file * GOLDEN_RATIO) % 1 * stride;
    int[] sampled =
        IntStream.range(0, files.size())
            .filter(i -> start.applyAsDouble(i) < files.get(i).meta().rowCount())
            .toArray();
    inputs.expectKeysOf(IntStream.of(sampled).mapToObj(files::get));
    for (int i : sampled) {
      List<Sample> own = new ArrayList<>();
      try (OpenInput file = inputs.openForKeys(files.get(i), batch)) {
        for (double at = start.applyAsDouble(i);
            at < files.get(i).meta().rowCount();
            at += stride) {
          file.show((long) at, batch.keyLeaves());
          own.add(new Sample(inputs.schema().key(batch.keys(), 0), (long) at));
        }
      }
      samples.put(files.get(i).name(), own);
    }
  }

  /** Whether the range starts or ends inside it. */
  private boolean isCut(BucketFile file) {
    DataFileMeta meta = file.meta();
    return keys.overlaps(meta) && !(keys.contains(meta.minKey()) && keys.contains(meta.maxKey()));
  }

  private KeyRange.Span search(BucketFile file) throws IOException {
    long rows = file.meta().rowCount();
    try (OpenInput input = inputs.openForKeys(file, batch)) {
      KeySearch search = new KeySearch(input, batch, rows);
      long from = keys.from() == null ? 0 : find(keys.from(), file, search);
      return new KeyRange.Span(
          from, keys.until() == null ? rows : find(keys.until(), file, search));
    }
  }

  private long find(BinaryRow key, BucketFile file, KeySearch search) throws IOException {
    samples.getOrDefault(file.name(), List.of()).stream()
        .takeWhile(sample -> order.compare(sample.key, key) < 0)
        .forEach(sample -> search.skipTo(sample.position));
    return search.firstNotBelow(inputs.schema().columnsOf(key), 0);
  }
}

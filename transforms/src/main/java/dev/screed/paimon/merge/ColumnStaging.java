package dev.screed.paimon.merge;

import dev.screed.columnar.RowPacker;
import dev.screed.columnar.SortKeyColumn;
import dev.screed.columnar.SortedKeys;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.write.OutputSizeForecast;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.rows.RowTable;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.LongValues;
import dev.screed.config.RequestedOrder;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.LiveFile;
import dev.screed.paimon.io.CreatedFiles;
import dev.screed.paimon.merge.engine.MergeEngine;
import dev.screed.paimon.merge.engine.MergeSchema;
import dev.screed.paimon.merge.engine.RowVersion;
import dev.screed.paimon.mergetree.BucketRoutes;
import dev.screed.paimon.mergetree.MergePlan;
import dev.screed.paimon.mergetree.StagedRows;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.sort.EntryCursor;
import dev.screed.sort.SortSettings;
import dev.screed.sort.Sorter;
import dev.screed.spi.ProgressMeter;
import dev.screed.spi.WriterContext;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Sorts postponed rows by bucket and key, and merges each key's as Paimon's write buffer does, a
 * column at a time. The stored sequence numbers mean nothing, so their column carries the bucket
 * through the sort.
 */
public final class ColumnStaging {
  private static final int ROWS_AT_ONCE = 1024;

  private final MergeJob job;
  private final MergeSchema schema;
  private final BucketRoutes routes;
  private final Set<String> declined;
  private final double bytesPerRow;

  /** The files come in the order in which their rows count. */
  public ColumnStaging(
      PaimonTableView view,
      PaimonBucket postponed,
      List<LiveFile> files,
      CreatedFiles created,
      MergeWorkspace workspace,
      WriterContext context,
      BucketRoutes routes) {
    Map<String, BucketFile> byName = new LinkedHashMap<>();
    files.forEach(
        file ->
            byName.put(
                PaimonFileHandle.nameOf(file),
                new BucketFile(file, PaimonFileHandle.metaOf(file))));
    this.job =
        new MergeJob(
            view,
            postponed,
            new MergePlan(List.of(), List.of()),
            byName,
            created,
            workspace,
            context);
    this.schema = workspace.schema();
    this.routes = routes;
    this.declined = new LinkedHashSet<>();
    this.bytesPerRow =
        (double) files.stream().mapToLong(LiveFile::bytes).sum()
            / (double) Math.max(1, files.stream().mapToLong(LiveFile::rows).sum());
  }

  /** Why some files were read by Paimon. */
  public Set<String> declined() {
    return declined;
  }

  /**
   * Returns the buckets that have new rows, by their numbers.
   *
   * @throws UndefinedOrder if only Paimon can do it
   */
  public Map<Integer, StagedRows> run() throws IOException {
    ParquetLayout layout = schema.layout(StagedRows.optionsOf(job.view()).options());
    RowBatch batch = schema.newBatch();
    List<SortKeyColumn> key =
        Stream.concat(Stream.of(MergeSchema.SEQUENCE), batch.keyLeaves().stream())
            .map(leaf -> SortKeyColumn.of(layout.schema(), leaf))
            .toList();
    SortSettings sorting =
        SortSettings.of(
                Collections.nCopies(key.size(), new RequestedOrder.Column("", false, true)),
                job.view().settings(),
                job.context().memory())
            .withSpills(job.view().spills());
    try (Sorter sorter = sorting.newSorter()) {
      RowPacker packer =
          new RowPacker(
              layout,
              key,
              sorting.newKey(),
              sorter,
              new OutputSizeForecast(0, 0, ProgressMeter.NONE));
      try (MergeInputs inputs = new MergeInputs(job)) {
        List<BucketFile> files = job.inputs();
        inputs.expect(files.stream());
        for (int file = 0; file < files.size(); file++) {
          try (OpenInput input = inputs.open(files.get(file), batch)) {
            route(input, file, packer);
          }
        }
        declined.addAll(inputs.declined);
      }
      return write(sorter.sorted());
    }
  }

  private void route(OpenInput input, int file, RowPacker packer) throws IOException {
    RowBatch batch = input.batch();
    RowTable table = new RowTable(schema.leaves());
    table.add(batch);
    int[] own = new int[ROWS_AT_ONCE];
    long[] buckets = new long[ROWS_AT_ONCE];
    long rows = input.file().live().rows();
    for (long at = 0; at < rows; at += batch.rows()) {
      input.showUnsorted(at, batch.allLeaves());
      batch.shows(at, Math.min(Math.min(batch.rows(), ROWS_AT_ONCE), rows - at));
      int count = 0;
      for (int row = 0; row < batch.rows(); row++) {
        int index = row;
        buckets[count] = routes.route(file, () -> schema.key(batch.keys(), index));
        own[count] = row;
        count += buckets[count] == BucketRoutes.ELSEWHERE ? 0 : 1;
      }
      for (int leaf : batch.allLeaves()) {
        table.gather(leaf, own, 0, count, packer.columns().get(leaf).batch());
      }
      System.arraycopy(
          buckets, 0, numbersOf(packer.columns().get(MergeSchema.SEQUENCE).batch()), 0, count);
      packer.advance(count, 0);
      // Rows count as they are written. This only lets a stop be noticed.
      job.context().meter().rowsRead(count / 16);
    }
  }

  private Map<Integer, StagedRows> write(EntryCursor sorted) throws IOException {
    Map<Integer, StagedRows> staged = new TreeMap<>();
    RowBatch batch = schema.newBatch();
    RowTable table = new RowTable(schema.leaves());
    table.add(batch);
    MergeEngine engine = new MergeEngine(job.view(), schema, table);
    SortedKeys round = new SortedKeys(sorted, batch);
    boolean more = round.next();
    for (int key = 0; more; ) {
      int bucket = bucketOf(batch, round.startOf(key));
      try (BucketOutput output = new BucketOutput(bucket, engine, table)) {
        while (more && bucketOf(batch, round.startOf(key)) == bucket) {
          key = output.write(round, key);
          if (key == round.keys()) {
            more = round.next();
            key = 0;
          }
        }
        staged.put(bucket, output.finish());
      }
    }
    return staged;
  }

  private static int bucketOf(RowBatch batch, int row) {
    return (int) batch.column(MergeSchema.SEQUENCE).number(row);
  }

  private static long[] numbersOf(ColumnBatch column) {
    return ((LongValues) column.values()).data();
  }

  private final class BucketOutput implements Closeable {
    private final RowPicks kept = new RowPicks();
    private final RowPicks logged = new RowPicks();
    private final List<RowVersion> versions = new ArrayList<>();
    private final boolean addsOnly = StagedRows.leaveOutRetractions(job.view());
    private final int bucket;
    private final MergeEngine engine;
    private final RowTable table;
    private final LevelWriter data;
    private final @Nullable PickWriter changelog;
    private long dropped;

    BucketOutput(int bucket, MergeEngine engine, RowTable table) {
      this.bucket = bucket;
      this.engine = engine;
      this.table = table;
      boolean logs = StagedRows.haveAChangelog(job.view());
      long rows = routes.rowsOf(bucket);
      LevelWriters writers =
          new LevelWriters(
              job.in(bucket),
              0,
              rows,
              Math.round((double) rows * bytesPerRow),
              new MemoryBudget(job.context().memory().bytes() / (logs ? 2 : 1)));
      this.data = writers.forData(StagedRows.optionsOf(job.view()));
      this.changelog = logs ? writers.forChangelog() : null;
    }

    /** Writes the round's keys from this one on, and returns the first of another bucket. */
    int write(SortedKeys round, int first) throws IOException {
      RowBatch batch = table.batchOf(0);
      long[] sequences = numbersOf(batch.batches().get(MergeSchema.SEQUENCE));
      kept.clear();
      logged.clear();
      engine.startRound();
      int key = first;
      for (; key < round.keys() && sequences[round.startOf(key)] == bucket; key++) {
        versions.clear();
        for (int row = round.startOf(key); row < round.startOf(key + 1); row++) {
          sequences[row] = routes.nextSequence(bucket);
          versions.add(RowVersion.of(table, row, 0));
        }
        merge();
      }
      engine.endRound();
      if (changelog != null) {
        changelog.write(logged, table, batch.bytesPerRow());
      }
      dropped += kept.dropped();
      data.write(kept, table, batch.bytesPerRow());
      return key;
    }

    /** A key's only row stays as it is, whatever the engine. */
    private void merge() {
      int rows = versions.size();
      if (addsOnly) {
        versions.removeIf(version -> !version.isAdd());
      }
      engine.order().sort(versions);
      if (changelog != null) {
        versions.forEach(version -> logged.add(version.reference(), version.kind()));
      }
      RowVersion result =
          switch (versions.size()) {
            case 0 -> null;
            case 1 -> versions.get(0);
            default -> engine.merge(versions);
          };
      if (result != null) {
        kept.add(result.reference(), result.kind());
      }
      kept.drop(result == null ? rows : rows - 1L);
    }

    StagedRows finish() throws IOException {
      return new StagedRows(
          data.finish(), changelog == null ? List.of() : changelog.finish(), dropped);
    }

    @Override
    public void close() throws IOException {
      IOUtils.close(data, changelog);
    }
  }
}

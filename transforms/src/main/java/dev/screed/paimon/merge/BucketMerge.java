package dev.screed.paimon.merge;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.merge.UndefinedOrder;
import dev.screed.columnar.rows.RowTable;
import dev.screed.error.Failure;
import dev.screed.model.FilePart;
import dev.screed.model.KeyRange;
import dev.screed.model.NewFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.paimon.io.CreatedFiles;
import dev.screed.paimon.merge.engine.MergeEngine;
import dev.screed.paimon.mergetree.KeyInterval;
import dev.screed.paimon.mergetree.MergePlan;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonSerializers;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.paimon.table.PieceHandle;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.WriterContext;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataFilePathFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Merges a piece's range of a bucket's keys on this thread. It reads no manifest. */
public final class BucketMerge {
  private static final Logger LOG = LoggerFactory.getLogger(BucketMerge.class);

  private final Piece piece;
  private final MergeJob job;
  private KeyInterval keys;

  public BucketMerge(
      PaimonTableView view,
      Piece piece,
      CreatedFiles created,
      MergeWorkspace workspace,
      WriterContext context) {
    this.piece = piece;
    this.job = MergeJob.of(view, piece, created, workspace, context);
    this.keys = new KeyInterval(null, null, view.keyOrder());
  }

  public RewriteResult run() throws IOException {
    if (job.stepsThatRead().isEmpty()) {
      return result(new MergeOutcome(), RewritePath.PROMOTE);
    } else if (!job.view().settings().fastPaths()) {
      return byLibrary(List.of());
    }
    Optional<String> objection = job.plan().whyNotByColumns(job.view());
    if (objection.isPresent()) {
      return byLibrary(List.of(objection.get()));
    }
    int createdBefore = job.created().locations().size();
    try (MergeInputs inputs = new MergeInputs(job)) {
      KeyCuts cuts = new KeyCuts(job, inputs, piece.keys(), piece.count());
      keys = cuts.keys();
      return result(byColumns(inputs, cuts), job.view().mergePath());
    } catch (UndefinedOrder e) {
      // Only Paimon knows which row its readers have been showing.
      LOG.info("[{}]: starting again with the library: {}", piece.group().label(), e.getMessage());
      job.created().tracker().deleteAfter(createdBefore);
      return byLibrary(List.of(String.valueOf(e.getMessage())));
    } catch (RuntimeException e) {
      throw Failure.rewriting(piece.group().label(), e);
    }
  }

  private MergeOutcome byColumns(MergeInputs inputs, KeyCuts cuts) throws IOException {
    MergeOutcome outcome = new MergeOutcome();
    RowTable table = new RowTable(inputs.schema().leaves());
    MergeEngine engine = new MergeEngine(job.view(), inputs.schema(), table);
    int engineSlots = table.slots();
    for (MergePlan.Step step : job.stepsThatRead()) {
      outcome.spans.putAll(cuts.spansOf(step.files().stream().map(job::file).toList()));
      new StepMerge(job, step, inputs, outcome).run(engine, table);
      table.keep(engineSlots);
    }
    outcome.declined.addAll(inputs.declined);
    return outcome;
  }

  private RewriteResult byLibrary(List<String> reasons) throws IOException {
    Set<String> unread = job.plan().unread();
    List<FilePart> read =
        piece.parts().stream()
            .filter(part -> !unread.contains(PaimonFileHandle.nameOf(part.file())))
            .toList();
    job.view().readAhead(read, job.context().memory());
    MergeOutcome outcome = new LibraryMerge(job, keys).run();
    outcome.declined.addAll(reasons);
    return result(outcome, RewritePath.ROWS);
  }

  private RewriteResult result(MergeOutcome outcome, RewritePath path) throws IOException {
    Map<String, Integer> promotions = job.plan().promotions();
    List<KeyRange.Span> spans = new ArrayList<>();
    List<RewritePath> paths = new ArrayList<>();
    long rowsRead = 0;
    for (BucketFile file : job.inputs()) {
      DataFileMeta meta = file.meta();
      KeyRange.Span read = outcome.spans.get(meta.fileName());
      Integer level = promotions.get(meta.fileName());
      spans.add(read == null ? keys.allOrNoneOf(meta) : read);
      paths.add(read == null ? RewritePath.PROMOTE : path);
      if (level == null) {
        rowsRead += requireNonNull(read).rows();
      } else if (keys.contains(meta.minKey())) {
        // Paimon fails a whole commit for one missing file.
        job.checkSize(file);
        outcome.files.add(outcome.promoted.getOrDefault(meta.fileName(), meta.upgrade(level)));
        rowsRead += meta.rowCount();
      }
    }
    DataFilePathFactory folder = job.bucket().paths(job.view().table());
    List<NewFile> files =
        outcome.files.stream().map(file -> PaimonFileHandle.describe(file, folder)).toList();
    List<Bytes> changelog = outcome.changelog.stream().map(PaimonSerializers::pack).toList();
    return RewriteResult.of(rowsRead, outcome.rowsDropped, files)
        .withPaths(paths, outcome.declined)
        .withRange(keys.toRange(spans))
        .withHandle(RecordCodec.encode(new PieceHandle(changelog, outcome.marks.pack())));
  }
}

package dev.screed.paimon.merge;

import static java.util.Objects.requireNonNull;

import dev.screed.error.Failure;
import dev.screed.model.LiveFile;
import dev.screed.model.Piece;
import dev.screed.paimon.format.ExactFormats;
import dev.screed.paimon.io.CreatedFiles;
import dev.screed.paimon.io.PaimonFileSource;
import dev.screed.paimon.mergetree.MergePlan;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.spi.WriterContext;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.KeyValueFileReaderFactory;
import org.apache.paimon.mergetree.SortedRun;
import org.apache.paimon.mergetree.compact.IntervalPartition;

/**
 * One writer's part in the merge of a bucket.
 *
 * @param files all of the bucket's, by name, the inputs first and in their order
 */
record MergeJob(
    PaimonTableView view,
    PaimonBucket bucket,
    MergePlan plan,
    Map<String, BucketFile> files,
    CreatedFiles created,
    MergeWorkspace workspace,
    WriterContext context) {
  static MergeJob of(
      PaimonTableView view,
      Piece piece,
      CreatedFiles created,
      MergeWorkspace workspace,
      WriterContext context) {
    MergePlan plan = MergePlan.of(piece.tasks().get(0).payload());
    Map<String, BucketFile> files = new LinkedHashMap<>();
    for (LiveFile file : plan.with(piece.filesOfAllKeys())) {
      files.put(PaimonFileHandle.nameOf(file), new BucketFile(file, PaimonFileHandle.metaOf(file)));
    }
    return new MergeJob(
        view, PaimonBucket.of(piece.group()), plan, files, created, workspace, context);
  }

  /** The same files and means, for outputs in another bucket of the partition. */
  MergeJob in(int number) {
    return new MergeJob(view, bucket.numbered(number), plan, files, created, workspace, context);
  }

  BucketFile file(String name) {
    return requireNonNull(files.get(name));
  }

  List<BucketFile> inputs() {
    return files.values().stream().limit(files.size() - (long) plan.bystanders().size()).toList();
  }

  /** Above the options' if the table once had more levels. */
  int topLevel() {
    int highest = files.values().stream().mapToInt(file -> file.meta().level()).max().orElse(0);
    return Math.max(highest, view.options().numLevels() - 1);
  }

  List<BucketFile> filesBeyond(int level) {
    return files.values().stream().filter(file -> file.meta().level() > level).toList();
  }

  List<MergePlan.Step> stepsThatRead() {
    return plan.steps().stream().filter(step -> step.action() != MergePlan.Action.MOVE).toList();
  }

  /** The step's files in sections that do not overlap, each as sorted runs. */
  List<List<SortedRun>> sections(MergePlan.Step step) {
    List<DataFileMeta> metas = step.files().stream().map(name -> file(name).meta()).toList();
    return new IntervalPartition(metas, view.keyOrder()).partition();
  }

  /** Paimon's reader, with no vector applied and no row expired. */
  KeyValueFileReaderFactory plainReaders() {
    KeyValueFileStore store = (KeyValueFileStore) view.table().store();
    return new ExactFormats(view.table(), view.outputFormat())
        .installIn(store.newReaderFactoryBuilder())
        .build(bucket.partition(), bucket.number(), DeletionVector.emptyFactory());
  }

  /** For a file that Screed's own readers will not open, which would check it. */
  void checkSize(BucketFile file) {
    try {
      PaimonFileSource.checkSize(
          view.table().fileIO(), new Path(file.live().location()), file.live().bytes());
    } catch (IOException e) {
      throw Failure.rewriting(file.live().location(), e);
    }
  }
}

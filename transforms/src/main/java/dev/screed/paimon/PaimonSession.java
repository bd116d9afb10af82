package dev.screed.paimon;

import dev.screed.config.Settings;
import dev.screed.model.ChangeSet;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.model.Selection;
import dev.screed.paimon.append.AppendRewriteSupport;
import dev.screed.paimon.commit.PaimonCommitter;
import dev.screed.paimon.io.CreatedFiles;
import dev.screed.paimon.io.PaimonJournalStore;
import dev.screed.paimon.merge.BucketMerge;
import dev.screed.paimon.merge.MergeWorkspace;
import dev.screed.paimon.mergetree.ClusterPicker;
import dev.screed.paimon.mergetree.MergePicker;
import dev.screed.paimon.postpone.PartitionRouting;
import dev.screed.paimon.postpone.RoutePlan;
import dev.screed.paimon.scan.PaimonFileListing;
import dev.screed.paimon.scan.WholeBucket;
import dev.screed.paimon.table.LoadedPaimonTable;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonPin;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.paimon.upkeep.PaimonInventory;
import dev.screed.paimon.upkeep.PaimonUpkeep;
import dev.screed.rewrite.OutputSample;
import dev.screed.rewrite.RewriteDriver;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.CommitResult;
import dev.screed.spi.FileInventory;
import dev.screed.spi.JournalStore;
import dev.screed.spi.Listing;
import dev.screed.spi.ListingNotes;
import dev.screed.spi.PieceChecksums;
import dev.screed.spi.PinnedTable;
import dev.screed.spi.TableFigures;
import dev.screed.spi.TableSession;
import dev.screed.spi.UpkeepTask;
import dev.screed.spi.WriterContext;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.paimon.fs.Path;

/** One thread's access to a pinned Paimon table. */
record PaimonSession(
    LoadedPaimonTable loaded,
    PaimonTableView view,
    MergeWorkspace merges,
    PaimonUpkeep tasks,
    PaimonInventory stock)
    implements TableSession {
  static TableSession open(PinnedTable pinned, Settings settings) throws IOException {
    PaimonPin state = RecordCodec.decode(PaimonPin.class, pinned.pin().state());
    LoadedPaimonTable loaded = LoadedPaimonTable.load(pinned.ref(), state.branch(), settings);
    try {
      PaimonTableView view = new PaimonTableView(loaded, pinned, state, settings);
      return new PaimonSession(
          loaded,
          view,
          new MergeWorkspace(view),
          new PaimonUpkeep(view),
          new PaimonInventory(view));
    } catch (RuntimeException | Error e) {
      loaded.close();
      throw e;
    }
  }

  @Override
  public Listing expand(long mostFiles, BiConsumer<Group, LiveFile> files) {
    return view.snapshot()
        .map(snapshot -> new PaimonFileListing(view, snapshot, files).list(mostFiles))
        .orElse(Listing.whole(ListingNotes.PLAIN));
  }

  @Override
  public ListingNotes expandShare(Bytes share, BiConsumer<Group, LiveFile> files) {
    return new PaimonFileListing(view, view.snapshot().orElseThrow(), files).listShare(share);
  }

  @Override
  public Resolved resolve(Group group, List<LiveFile> files) {
    return WholeBucket.resolve(view, group, files);
  }

  @Override
  public Optional<JournalStore> journal() {
    String name = JournalStore.folderName(view.settings(), view.index());
    return Optional.of(new PaimonJournalStore(loaded.io(), new Path(loaded.location(), name)));
  }

  @Override
  public TableFigures figures() throws IOException {
    return PaimonFigures.of(view);
  }

  @Override
  public long sample(Group group, FilePart part) throws IOException {
    if (!view.canSample()) {
      return part.bytes();
    }
    loaded.readAhead(List.of(part), WriterContext.DETACHED.memory());
    return OutputSample.columnBytes(
        new AppendRewriteSupport(view, group, new CreatedFiles(loaded.io())), part);
  }

  @Override
  public Selection pick(Group group, List<LiveFile> files) {
    List<LiveFile> oldestFirst = files.stream().sorted(LiveFile.OLDEST_FIRST).toList();
    PaimonBucket bucket = PaimonBucket.of(group);
    if (!group.traits().mergesByKey()) {
      return new ClusterPicker(view, oldestFirst).pick();
    }
    return bucket.isPostponed()
        ? RoutePlan.pick(view, bucket, oldestFirst)
        : new MergePicker(view, bucket, oldestFirst).pick();
  }

  @Override
  public RewriteResult rewrite(Piece piece, WriterContext context) throws IOException {
    piece.filesOfAllKeys().forEach(file -> view.checkSchemaOf(PaimonFileHandle.metaOf(file)));
    CreatedFiles created = new CreatedFiles(loaded.io());
    if (PaimonBucket.of(piece.group()).isPostponed()) {
      PartitionRouting routing = new PartitionRouting(view, piece, created, context);
      return created.tracker().keptOnlyIf(context.meter(), () -> routing.run(merges));
    } else if (piece.group().traits().mergesByKey()) {
      return created
          .tracker()
          .keptOnlyIf(context.meter(), new BucketMerge(view, piece, created, merges, context)::run);
    }
    loaded.readAhead(piece.parts(), context.memory());
    AppendRewriteSupport support = new AppendRewriteSupport(view, piece.group(), created);
    return new RewriteDriver<>(piece, support, view.settings()).run(view.policy().sizes(), context);
  }

  @Override
  public CommitResult commit(List<ChangeSet> groups, Set<Long> unrelated) {
    return new PaimonCommitter(view, groups, unrelated).commit(groups);
  }

  @Override
  public PieceChecksums checksums(Piece piece, RewriteResult rewritten, WriterContext context)
      throws IOException {
    PaimonVerification check = new PaimonVerification(view, piece, rewritten, context.meter());
    return PaimonBucket.of(piece.group()).isPostponed() ? check.ofPartition(context) : check.run();
  }

  @Override
  public CommitResult findEarlierCommits(List<ChangeSet> groups) {
    return new PaimonCommitter(view, groups, Set.of()).findEarlier(groups);
  }

  @Override
  public Set<Group> findOvertaken(List<ChangeSet> failed) {
    return new PaimonCommitter(view, failed, Set.of()).findOvertaken(failed);
  }

  @Override
  public void discard(RewriteResult piece) throws IOException {
    for (String location : piece.created()) {
      loaded.io().delete(new Path(location), false);
    }
  }

  @Override
  public List<UpkeepTask> upkeep() {
    return tasks.offered();
  }

  /** A task that is tried again may have done away with the reason why it was offered. */
  @Override
  public UpkeepTask.Work upkeep(UpkeepTask.Job job) {
    return tasks.workOf(job);
  }

  @Override
  public Optional<FileInventory> inventory() {
    return Optional.of(stock);
  }

  @Override
  public void close() throws IOException {
    loaded.close();
  }
}

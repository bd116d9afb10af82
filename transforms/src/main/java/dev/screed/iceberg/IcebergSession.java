package dev.screed.iceberg;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.iceberg.commit.AssignedRowIds;
import dev.screed.iceberg.commit.ConversionCommit;
import dev.screed.iceberg.commit.IcebergCommit;
import dev.screed.iceberg.commit.IcebergConflicts;
import dev.screed.iceberg.commit.IcebergRunHistory;
import dev.screed.iceberg.commit.RewriteCommit;
import dev.screed.iceberg.rewrite.ConvertedDeletes;
import dev.screed.iceberg.rewrite.IcebergRewriteSupport;
import dev.screed.iceberg.rewrite.IcebergVerification;
import dev.screed.iceberg.scan.IcebergFileListing;
import dev.screed.iceberg.scan.NamedDeletes;
import dev.screed.iceberg.table.IcebergPin;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.iceberg.table.LoadedIcebergTable;
import dev.screed.iceberg.upkeep.IcebergJournalStore;
import dev.screed.iceberg.upkeep.IcebergUpkeep;
import dev.screed.model.ChangeSet;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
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
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.DelegateFileIO;

/** One thread's access to a pinned Iceberg table. */
final class IcebergSession implements TableSession {
  private static final Duration REFRESH_INTERVAL = Duration.ofMinutes(1);

  private final int index;
  private final LoadedIcebergTable loaded;
  private final IcebergTableView view;
  private final AssignedRowIds rowIds;
  private final IcebergUpkeep upkeep;
  private Instant refreshed = Instant.now();

  private IcebergSession(int index, LoadedIcebergTable loaded, IcebergTableView view) {
    this.index = index;
    this.loaded = loaded;
    this.view = view;
    this.rowIds = new AssignedRowIds(view);
    this.upkeep = new IcebergUpkeep(view);
  }

  static TableSession open(PinnedTable pinned, Settings settings) throws IOException {
    IcebergPin state = RecordCodec.decode(IcebergPin.class, pinned.pin().state());
    LoadedIcebergTable loaded =
        settings.dryRun()
            ? LoadedIcebergTable.load(pinned.ref(), settings)
            : LoadedIcebergTable.loadToCommit(pinned.ref(), settings);
    try {
      if (state.uuid() != null && !state.uuid().equals(IcebergPin.uuidOf(loaded.table()))) {
        throw new Failure(
            pinned.ref().name() + " was replaced by another table during the run. Run again.");
      }
      return new IcebergSession(
          pinned.index(), loaded, new IcebergTableView(loaded.table(), pinned, state, settings));
    } catch (RuntimeException | Error e) {
      loaded.close();
      throw e;
    }
  }

  @Override
  public Listing expand(long mostFiles, BiConsumer<Group, LiveFile> files) throws IOException {
    return view.state().snapshotId() == null
        ? Listing.whole(ListingNotes.PLAIN)
        : new IcebergFileListing(view).list(mostFiles, files);
  }

  @Override
  public ListingNotes expandShare(Bytes share, BiConsumer<Group, LiveFile> files)
      throws IOException {
    return new IcebergFileListing(view).listShare(share, files);
  }

  @Override
  public Resolved resolve(Group group, List<LiveFile> files) {
    return new Resolved(NamedDeletes.of(view, group, files), null);
  }

  @Override
  public long sample(Group group, FilePart part) throws IOException {
    return IcebergRewriteSupport.sample(view, group, part);
  }

  @Override
  public Optional<JournalStore> journal() {
    String folder = view.state().location() + "/" + JournalStore.folderName(view.settings(), index);
    return ((HasTableOperations) view.table()).operations().io() instanceof DelegateFileIO io
        ? Optional.of(new IcebergJournalStore(io, view.settings(), folder))
        : Optional.empty();
  }

  @Override
  public TableFigures figures() {
    return IcebergFigures.of(view);
  }

  @Override
  public RewriteResult rewrite(Piece piece, WriterContext context) throws IOException {
    checkHistory();
    if (!piece.group().traits().rewritesRows()) {
      return ConvertedDeletes.write(view, piece, context);
    }
    loaded.readAhead(piece, context.memory());
    return IcebergRewriteSupport.rewrite(view, rowIds.addTo(piece), context);
  }

  @Override
  public CommitResult commit(List<ChangeSet> groups, Set<Long> unrelated) throws IOException {
    // Rewrites go first, so that their inputs hold no equality delete back.
    return inTurn(groups, unrelated, IcebergCommit::commitAndTidy);
  }

  @Override
  public PieceChecksums checksums(Piece piece, RewriteResult rewritten, WriterContext context)
      throws IOException {
    Piece read = piece.group().traits().rewritesRows() ? rowIds.addTo(piece) : piece;
    return new IcebergVerification(view, read, context).of(rewritten);
  }

  @Override
  public CommitResult findEarlierCommits(List<ChangeSet> groups) {
    return inTurn(groups, Set.of(), IcebergCommit::findEarlier);
  }

  private CommitResult inTurn(
      List<ChangeSet> groups,
      Set<Long> unrelated,
      BiFunction<IcebergCommit, List<ChangeSet>, CommitResult> step) {
    CommitResult all = CommitResult.NOTHING;
    for (boolean rewrites : List.of(true, false)) {
      List<ChangeSet> some =
          groups.stream().filter(one -> one.group().traits().rewritesRows() == rewrites).toList();
      if (!some.isEmpty()) {
        all =
            all.plus(
                step.apply(
                    rewrites
                        ? new RewriteCommit(view, some, unrelated)
                        : new ConversionCommit(view, some, unrelated),
                    some));
      }
    }
    return all;
  }

  @Override
  public Set<Group> findOvertaken(List<ChangeSet> failed) {
    view.table().refresh();
    Snapshot head = view.table().snapshot(view.state().branch());
    return head == null
        ? Set.of()
        : new IcebergConflicts(view.table(), view.state()).overtaken(head, failed);
  }

  @Override
  public void discard(RewriteResult piece) {
    piece.created().forEach(view.table().io()::deleteFile);
  }

  @Override
  public List<UpkeepTask> upkeep() {
    return upkeep.tasks();
  }

  @Override
  public Optional<FileInventory> inventory() {
    return Optional.of(upkeep.inventory());
  }

  @Override
  public void close() throws IOException {
    loaded.close();
  }

  /** A commit is validated against every snapshot since the pin, so without them work is wasted. */
  private void checkHistory() {
    if (Instant.now().isAfter(refreshed.plus(REFRESH_INTERVAL))) {
      view.table().refresh();
      refreshed = Instant.now();
    }
    if (!IcebergRunHistory.reachesPin(view.table(), view.state())) {
      throw new Failure(
          "Snapshots since the planned one have expired or were rolled back, so a commit could not be validated. Keep snapshots for longer than a run takes (%s), and run again."
              .formatted(TableProperties.MAX_SNAPSHOT_AGE_MS));
    }
  }
}

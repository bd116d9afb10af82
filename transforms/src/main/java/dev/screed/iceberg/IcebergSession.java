package dev.screed.iceberg;

import dev.screed.table.Committed;
import dev.screed.table.Failure;
import dev.screed.table.Group;
import dev.screed.table.Listing;
import dev.screed.table.LiveFile;
import dev.screed.table.NewFile;
import dev.screed.table.Piece;
import dev.screed.table.PinnedTable;
import dev.screed.table.RecordCodec;
import dev.screed.table.Replacement;
import dev.screed.table.Rewritten;
import dev.screed.table.Settings;
import dev.screed.table.TableSession;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;

/** One thread's access to a pinned Iceberg table. */
final class IcebergSession implements TableSession {
  private final LoadedTable loaded;
  private final TableView view;

  private IcebergSession(LoadedTable loaded, TableView view) {
    this.loaded = loaded;
    this.view = view;
  }

  static TableSession open(PinnedTable pinned, Settings settings) throws IOException {
    PinnedState state = RecordCodec.decode(PinnedState.class, pinned.pin().state());
    LoadedTable loaded = LoadedTable.load(pinned.ref());
    if (state.uuid() != null && !state.uuid().equals(PinnedState.uuidOf(loaded.table()))) {
      loaded.close();
      throw new Failure(
          pinned.ref().name() + " was replaced by another table during the run. Run again.");
    }
    return new IcebergSession(loaded, new TableView(loaded.table(), pinned, state, settings));
  }

  @Override
  public Listing expand(BiConsumer<Group, LiveFile> files) throws IOException {
    Long snapshotId = view.state().snapshotId();
    if (snapshotId != null) {
      new FileListing(view).list(snapshotId, files);
    }
    return Listing.PLAIN;
  }

  @Override
  public Rewritten rewrite(Piece piece) throws IOException {
    return new PieceRewrite(view, piece).run();
  }

  @Override
  public Committed commit(List<Replacement> groups) throws IOException {
    return new Committer(view).commit(groups);
  }

  @Override
  public void discard(List<NewFile> files) {
    files.forEach(file -> view.table().io().deleteFile(file.location()));
  }

  @Override
  public Committed tidy() {
    return new DanglingDeletes(view).remove();
  }

  @Override
  public void close() throws IOException {
    loaded.close();
  }
}

package dev.screed.directory;

import dev.screed.directory.scan.DirectoryListing;
import dev.screed.directory.scan.PinnedDirectory;
import dev.screed.model.ChangeSet;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.serde.Bytes;
import dev.screed.spi.CommitResult;
import dev.screed.spi.JournalStore;
import dev.screed.spi.Listing;
import dev.screed.spi.ListingNotes;
import dev.screed.spi.PieceChecksums;
import dev.screed.spi.TableSession;
import dev.screed.spi.UpkeepTask;
import dev.screed.spi.WriterContext;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** One thread's access to a pinned directory. */
record DirectorySession(PinnedDirectory directory) implements TableSession {
  @Override
  public Listing expand(long mostFiles, BiConsumer<Group, LiveFile> files) throws IOException {
    return new DirectoryListing(directory, files).list(mostFiles);
  }

  @Override
  public ListingNotes expandShare(Bytes share, BiConsumer<Group, LiveFile> files)
      throws IOException {
    return new DirectoryListing(directory, files).listShare(share);
  }

  @Override
  public long sample(Group group, FilePart part) throws IOException {
    return DirectoryPieceRewrite.sample(directory, group, part);
  }

  @Override
  public Optional<JournalStore> journal() {
    String name = JournalStore.folderName(directory.settings(), directory.index());
    return Optional.of(new DirectoryJournalStore(directory.destination(name)));
  }

  @Override
  public RewriteResult rewrite(Piece piece, WriterContext context) throws IOException {
    return new DirectoryPieceRewrite(directory, piece, context).run();
  }

  @Override
  public CommitResult commit(List<ChangeSet> groups, Set<Long> unrelated) throws IOException {
    return new DirectoryCommitter(directory).commit(groups);
  }

  @Override
  public PieceChecksums checksums(Piece piece, RewriteResult rewritten, WriterContext context) {
    return new DirectoryPieceRewrite(directory, piece, context).checksums(rewritten);
  }

  @Override
  public CommitResult findEarlierCommits(List<ChangeSet> groups) throws IOException {
    return new DirectoryCommitter(directory).findEarlier(groups);
  }

  @Override
  public Set<Group> findOvertaken(List<ChangeSet> failed) throws IOException {
    return new DirectoryCommitter(directory).findOvertaken(failed);
  }

  /** By a swap, since another attempt at the commit may be about to publish these files. */
  @Override
  public void discard(RewriteResult piece) throws IOException {
    if (!piece.created().isEmpty()) {
      String staged = piece.created().get(0);
      String folder = staged.substring(0, staged.lastIndexOf('/'));
      Set<String> all = Set.copyOf(piece.created());
      directory.swaps(folder).sweep(file -> all.contains(folder + "/" + file.getPath().getName()));
    }
  }

  @Override
  public List<UpkeepTask> upkeep() {
    return new DirectoryHousekeeping(directory).tasks();
  }

  @Override
  public void close() {}
}

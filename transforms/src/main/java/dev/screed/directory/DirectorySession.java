package dev.screed.directory;

import dev.screed.table.Checksums;
import dev.screed.table.Committed;
import dev.screed.table.Group;
import dev.screed.table.Listing;
import dev.screed.table.LiveFile;
import dev.screed.table.Meter;
import dev.screed.table.NewFile;
import dev.screed.table.Piece;
import dev.screed.table.Replacement;
import dev.screed.table.Rewritten;
import dev.screed.table.TableSession;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** One thread's access to a pinned directory. */
record DirectorySession(Directory directory) implements TableSession {
  @Override
  public Listing expand(BiConsumer<Group, LiveFile> files) throws IOException {
    Census census = Census.take(directory);
    List<String> warnings = new ArrayList<>(census.warnings());
    warnings.addAll(new Grouping(directory, census).emit(files));
    return new Listing(warnings, census.ignored());
  }

  @Override
  public Rewritten rewrite(Piece piece, Meter meter) throws IOException {
    return new PieceRewrite(directory, piece).run(meter);
  }

  @Override
  public Committed commit(List<Replacement> groups) throws IOException {
    return new Committer(directory).commit(groups);
  }

  @Override
  public Checksums checksums(Piece piece, Rewritten rewritten, Meter meter) {
    return new PieceRewrite(directory, piece).checksums(rewritten, meter);
  }

  @Override
  public Committed findEarlierCommits(List<Replacement> groups) throws IOException {
    return new Committer(directory).findEarlier(groups);
  }

  @Override
  public void discard(Rewritten piece) throws IOException {
    for (NewFile file : piece.files()) {
      StagedFile staged = StagedFile.of(file);
      directory.destination(staged.folder()).delete(staged.output().staged());
    }
  }

  @Override
  public Committed tidy() throws IOException {
    return new Housekeeping(directory).run();
  }

  @Override
  public void close() {}
}

package dev.screed.paimon.io;

import dev.screed.spi.DeletedFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Set;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;

/**
 * The file access of an expiry. It counts what is deleted, spares the files that other branches
 * read, and in a dry run changes nothing.
 */
public final class ExpiringFiles extends ForwardingFiles {
  private final transient DeletedFiles tally;
  private final Set<String> sparedNames;
  private final boolean dryRun;

  public ExpiringFiles(FileIO io, DeletedFiles tally, Set<String> sparedNames, boolean dryRun) {
    super(io);
    this.tally = tally;
    this.sparedNames = sparedNames;
    this.dryRun = dryRun;
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    if (sparedNames.contains(path.getName())) {
      return true;
    }
    try {
      FileStatus status = io.getFileStatus(path);
      if (status.isDir()) {
        return !dryRun && io.delete(path, recursive);
      } else if (!dryRun && !io.delete(path, recursive) && io.exists(path)) {
        tally.failed(path.toString(), new IOException("the store refused"));
        return false;
      }
      tally.deleted(path.toString(), status.getLen());
      return true;
    } catch (FileNotFoundException e) {
      return false;
    } catch (IOException e) {
      if (!io.isDir(path)) {
        tally.failed(path.toString(), e);
      }
      throw e;
    }
  }

  @Override
  public void overwriteHintFile(Path path, String content) throws IOException {
    if (!dryRun) {
      io.overwriteHintFile(path, content);
    }
  }

  /** A snapshot whose changelog outlives it is written again as a changelog. */
  @Override
  public void writeFile(Path path, String content, boolean overwrite) throws IOException {
    if (!dryRun) {
      io.writeFile(path, content, overwrite);
    }
  }

  @Override
  FileIO writable() {
    if (dryRun) {
      throw new IllegalStateException("Paimon's expiry tried to write during a dry run.");
    }
    return io;
  }
}

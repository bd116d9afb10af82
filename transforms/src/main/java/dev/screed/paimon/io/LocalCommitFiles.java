package dev.screed.paimon.io;

import java.io.IOException;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;

/** Access to several stores, for a local table that must still commit by {@link LocalFiles}. */
public final class LocalCommitFiles extends ForwardingFiles {
  public LocalCommitFiles(FileIO io) {
    super(io);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return (LocalFiles.holds(path) ? new LocalFiles() : io).listStatus(path);
  }

  @Override
  public boolean tryToWriteAtomic(Path path, String content) throws IOException {
    return (LocalFiles.holds(path) ? new LocalFiles() : io).tryToWriteAtomic(path, content);
  }
}

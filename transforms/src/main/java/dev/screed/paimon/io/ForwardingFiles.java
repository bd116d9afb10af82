package dev.screed.paimon.io;

import java.io.IOException;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.SeekableInputStream;

/** A table's file access that passes each call on. */
abstract class ForwardingFiles implements FileIO {
  final FileIO io;

  ForwardingFiles(FileIO io) {
    this.io = io;
  }

  /** What {@link #io} calls this file. */
  Path actual(Path path) {
    return path;
  }

  @Override
  public SeekableInputStream newInputStream(Path path) throws IOException {
    return io.newInputStream(actual(path));
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return io.getFileStatus(actual(path));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return io.listStatus(actual(path));
  }

  @Override
  public boolean exists(Path path) throws IOException {
    return io.exists(actual(path));
  }

  @Override
  public PositionOutputStream newOutputStream(Path path, boolean overwrite) throws IOException {
    return io.newOutputStream(actual(path), overwrite);
  }

  @Override
  public boolean tryToWriteAtomic(Path path, String content) throws IOException {
    return io.tryToWriteAtomic(actual(path), content);
  }

  @Override
  public void overwriteHintFile(Path path, String content) throws IOException {
    io.overwriteHintFile(actual(path), content);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    return io.delete(actual(path), recursive);
  }

  @Override
  public boolean mkdirs(Path path) throws IOException {
    return io.mkdirs(actual(path));
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    return io.rename(actual(from), actual(to));
  }

  @Override
  public boolean isObjectStore() {
    return io.isObjectStore();
  }

  @Override
  public void configure(CatalogContext context) {
    io.configure(context);
  }
}

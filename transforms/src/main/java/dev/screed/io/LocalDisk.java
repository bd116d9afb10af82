package dev.screed.io;

import java.io.EOFException;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import org.apache.hadoop.fs.BufferedFSInputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.Syncable;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop's local file system with four changes. A rename never replaces a file, so that two
 * processes cannot erase each other's commit. No process is started to set permissions: the umask
 * decides. Checksum files are verified where they exist, and none are written. A failed write
 * throws an IOException, not an Error, so that the libraries clean up after it.
 */
public final class LocalDisk extends LocalFileSystem {
  public LocalDisk() {
    super(new Raw());
    setWriteChecksum(false);
  }

  /** With no checksums to verify, Hadoop's own stream would only add calls to the system. */
  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    File local = pathToFile(file);
    return new File(local.getParentFile(), checksumName(local.getName())).exists()
        ? super.open(file, bufferSize)
        : new FSDataInputStream(
            new BufferedFSInputStream(new Input(new RandomAccessFile(local, "r")), bufferSize));
  }

  /** Hadoop's own takes a colon in a file's name for the end of a scheme. */
  @Override
  public Path getChecksumFile(Path file) {
    return new Path(file.getParent(), new Path(null, null, checksumName(file.getName())));
  }

  static String checksumName(String name) {
    return "." + name + ".crc";
  }

  private static final class Raw extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) {}

    @Override
    protected OutputStream createOutputStreamWithMode(
        Path file, boolean append, @Nullable FsPermission permission) throws IOException {
      return new Output(pathToFile(file), append);
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
      File source = pathToFile(from);
      if (!source.isFile() || isChecksumFile(from)) {
        return super.rename(from, to);
      }
      try {
        // Unlike rename(2), link(2) fails if the name is taken.
        Files.createLink(pathToFile(to).toPath(), source.toPath());
      } catch (java.nio.file.FileAlreadyExistsException e) {
        return false;
      } catch (FileSystemException | UnsupportedOperationException e) {
        // Some mounts have no hard links. Stores.hasAtomicRename has said so before any commit.
        return !exists(to) && super.rename(from, to);
      }
      Files.deleteIfExists(source.toPath());
      return true;
    }
  }

  private static final class Output extends FileOutputStream implements Syncable {
    Output(File file, boolean append) throws IOException {
      super(file, append);
    }

    @Override
    public void hflush() throws IOException {
      flush();
    }

    @Override
    public void hsync() throws IOException {
      getFD().sync();
    }
  }

  private static final class Input extends FSInputStream {
    /** The JDK copies each read through native memory of its size, which should stay cached. */
    private static final int LARGEST_READ = 64 << 10;

    private final RandomAccessFile file;

    Input(RandomAccessFile file) {
      this.file = file;
    }

    @Override
    public void seek(long position) throws IOException {
      if (position < 0 || position > file.length()) {
        throw new EOFException("Cannot seek to " + position + ", outside the file.");
      }
      file.seek(position);
    }

    @Override
    public long getPos() throws IOException {
      return file.getFilePointer();
    }

    @Override
    public boolean seekToNewSource(long position) {
      return false;
    }

    @Override
    public int read() throws IOException {
      return file.read();
    }

    @Override
    public int read(byte[] into, int offset, int count) throws IOException {
      int done = 0;
      while (done < count) {
        int read = file.read(into, offset + done, Math.min(count - done, LARGEST_READ));
        if (read < 0) {
          return done > 0 ? done : -1;
        }
        done += read;
      }
      return done;
    }

    @Override
    public int available() throws IOException {
      return (int) Math.min(Integer.MAX_VALUE, Math.max(0, file.length() - file.getFilePointer()));
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}

package dev.screed.store;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's local file system with three changes. A rename never replaces a file, so that two
 * processes cannot erase each other's commit. No process is started to set permissions: the umask
 * decides. Checksum files are verified where they exist, and none are written.
 */
public final class LocalDisk extends LocalFileSystem {
  public LocalDisk() {
    super(new Raw());
    setWriteChecksum(false);
  }

  /** Hadoop's own takes a colon in a file's name for the end of a scheme. */
  @Override
  public Path getChecksumFile(Path file) {
    return new Path(file.getParent(), new Path(null, null, "." + file.getName() + ".crc"));
  }

  private static final class Raw extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) {}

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
        // Some mounts have no hard links.
        return !exists(to) && super.rename(from, to);
      }
      Files.deleteIfExists(source.toPath());
      return true;
    }
  }
}

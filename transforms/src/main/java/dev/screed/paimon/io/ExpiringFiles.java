package dev.screed.paimon.io;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.error.Secrets;
import dev.screed.spi.DeletedFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.SeekableInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The file access of an expiry. It counts what is deleted, and spares what is needed elsewhere. */
public final class ExpiringFiles extends ForwardingFiles {
  private static final Logger LOG = LoggerFactory.getLogger(ExpiringFiles.class);
  private static final Set<String> HOLDS = Set.of("tag", "consumer");

  private final transient DeletedFiles tally;
  private final transient Predicate<String> sparesName;
  private final transient Settings settings;

  public ExpiringFiles(
      FileIO io, DeletedFiles tally, Predicate<String> sparesName, Settings settings) {
    super(io);
    this.tally = tally;
    this.sparesName = sparesName;
    this.settings = settings;
  }

  @Override
  public boolean exists(Path path) throws IOException {
    return io.exists(path) || (isHold(path) && io.exists(path));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return isHold(path)
        ? PaimonStoreFiles.entriesListedTwice(io, path).toArray(FileStatus[]::new)
        : io.listStatus(path);
  }

  @Override
  public SeekableInputStream newInputStream(Path path) throws IOException {
    try {
      return io.newInputStream(path);
    } catch (FileNotFoundException e) {
      // Paimon's callback keeps a folder among the tags, which Paimon tries to read as one.
      if (isHold(path) && io.exists(path) && !io.isDir(path)) {
        throw new IOException("Cannot read " + path + ": " + e.getMessage());
      }
      throw e;
    }
  }

  /**
   * A tag, a consumer, or the folder of those. Paimon deletes what one holds if the store misses it
   * a single time, so the store is asked again.
   */
  private static boolean isHold(Path path) {
    return HOLDS.contains(path.getName())
        || (path.getParent() != null && HOLDS.contains(path.getParent().getName()));
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    if (sparesName.test(path.getName())) {
      return true;
    }
    try {
      FileStatus status = io.getFileStatus(path);
      if (status.isDir()) {
        return io.delete(path, recursive);
      }
      boolean passing = isOfThisRun(status);
      if (!io.delete(path, recursive) && io.exists(path)) {
        throw new IOException("the store refused");
      } else if (!passing) {
        tally.deleted(path.toString(), status.getLen());
      } else if (!settings.dryRun()) {
        LOG.info("Deleted {}, which was written during this run", Secrets.hide(path.toString()));
      }
      return true;
    } catch (FileNotFoundException e) {
      return false;
    } catch (IOException e) {
      if (namesOtherFiles(path)) {
        // Paimon ignores an IOException. It would go on to delete the files of a tag that stays, or
        // never come back to a snapshot that stays.
        throw new UncheckedIOException("Cannot delete " + path + ": " + Failure.describe(e), e);
      } else if (!io.isDir(path)) {
        tally.failed(path.toString(), e);
      }
      throw e;
    }
  }

  /**
   * What comes and goes within one upkeep has a name that no dry run can know, so it is not
   * counted. A run that rewrites data counts all, since a dry run does not foretell its expiry
   * anyway.
   */
  private boolean isOfThisRun(FileStatus file) {
    if (settings.dryRun()) {
      return RehearsedFiles.isInMemory(file);
    }
    return !settings.rewritesData()
        && file.getModificationTime() > settings.startedAt().toEpochMilli();
  }

  private static boolean namesOtherFiles(Path path) {
    String folder = path.getParent().getName();
    return Set.of("snapshot", "tag", "changelog").contains(folder)
        && path.getName().startsWith(folder + "-");
  }

  /** The store's own way may be atomic, so that no reader sees half a tag. */
  @Override
  public void overwriteFileUtf8(Path path, String content) throws IOException {
    io.overwriteFileUtf8(path, content);
  }
}

package dev.screed.directory.scan;

import dev.screed.config.InputLimits;
import dev.screed.config.Labels;
import dev.screed.directory.format.FormatReader.FileContents;
import dev.screed.directory.schema.DataType;
import dev.screed.directory.swap.FileStamp;
import dev.screed.directory.swap.SwapFolder;
import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.error.FileDamage;
import dev.screed.io.SeekableSource;
import dev.screed.table.DataFormat;
import dev.screed.table.Labelled;
import dev.screed.table.Refusal;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Path;

/** What a file turns out to be, by its content. */
public sealed interface FileFinding {
  /** Enough to tell text from the start of a data file. */
  int HEAD_BYTES = 64;

  /** A writer that has added nothing for so long is taken to have closed its file. */
  Duration AVRO_WAIT = Duration.ofDays(1);

  /** Stores on which a file appears only once it is complete. */
  Set<String> WHOLE_FILES_ONLY = Set.of("s3", "s3a", "s3n", "oss", "cosn", "obs");

  /** A whole data file. */
  record Data(FileContents contents) implements FileFinding {}

  /** A data file that cannot be read. */
  record Damaged(DataFormat format, String error) implements FileFinding {}

  /** Why a file is passed over. */
  enum Ignored implements FileFinding, Labelled {
    EMPTY,
    STRAY,
    IN_PROGRESS,
    NEWEST_OF_KAFKA_PARTITION,
    ALREADY_COPIED,
    RECENTLY_WRITTEN_AVRO,
    UNREADABLE_ACL,
    UNKNOWN_BUCKET_ORDER,
    UNMENDED_SWAP
  }

  static FileFinding of(PinnedDirectory directory, SwapFolder folder, FileStamp file)
      throws IOException {
    if (FileNames.isInProgress(file.name())) {
      return Ignored.IN_PROGRESS;
    } else if (file.bytes() == 0) {
      return Ignored.EMPTY;
    }
    Path path = folder.resolve(file.name());
    DataFormat format = claimed(file.name());
    try (SeekableSource source = new StoredFile(folder, file)) {
      if (folder.store() instanceof LeaseRecoverable hdfs && !hdfs.isFileClosed(path)) {
        return Ignored.IN_PROGRESS;
      }
      byte[] bytes = new byte[(int) Math.min(HEAD_BYTES, file.bytes())];
      source.readFully(0, bytes, 0, bytes.length);
      String head = new String(bytes, StandardCharsets.ISO_8859_1);
      Optional<DataFormat> magic = magic(head);
      if (head.equals("ORC")) {
        // What Hive leaves for a bucket with no rows.
        return Ignored.EMPTY;
      } else if (isText(head) || (magic.isEmpty() && !FileNames.claimsToBeData(file.name()))) {
        return Ignored.STRAY;
      } else if (head.startsWith("PARE")) {
        throw new Refusal(
            source.location()
                + " is an encrypted Parquet file, which Screed cannot rewrite. Leave its folder out"
                + " with withPartitions().");
      }
      if (magic.orElse(format) == DataFormat.AVRO && mayBeOpen(directory, file)) {
        return Ignored.RECENTLY_WRITTEN_AVRO;
      }
      format =
          magic.orElseThrow(() -> FileDamage.of("it starts as neither Avro, Parquet nor ORC does"));
      FileContents contents = directory.format(format).inspect(source);
      InputLimits.checkSchema(source.location(), contents.header().schema(), DataType::children);
      if (directory.output() == null) {
        TableFileMarks.check(folder, file.name(), contents.header());
      }
      return new Data(contents);
    } catch (Refusal e) {
      throw e;
    } catch (StackOverflowError e) {
      // A schema's parser recurses before the limit can be checked.
      throw InputLimits.tooDeep(path.toString());
    } catch (IOException | RuntimeException e) {
      if (FailureCauses.areTransient(e)) {
        throw e;
      }
      // A copy must not pass over a file that changes, or it would seem complete.
      if (directory.output() == null && !folder.stamp(file.name()).equals(Optional.of(file))) {
        return Ignored.IN_PROGRESS;
      }
      return new Damaged(format, "Cannot read %s: %s".formatted(path, Failure.describe(e)));
    }
  }

  /**
   * Avro is valid after each block, so its content cannot show that its writer is done. Rows that
   * are added to a removed file are lost. An idle time that the user gave has been waited already.
   */
  private static boolean mayBeOpen(PinnedDirectory directory, FileStamp file) {
    SwapFolder root = directory.root();
    return directory.output() == null
        && directory.settings().filter().idleSince() == null
        && !(root.store() instanceof LeaseRecoverable)
        && !WHOLE_FILES_ONLY.contains(root.store().getUri().getScheme())
        && !FileNames.isCompacted(file.name())
        && file.modifiedMillis() > directory.state().pinnedMillis() - AVRO_WAIT.toMillis();
  }

  private static Optional<DataFormat> magic(String head) {
    if (head.startsWith("Obj\1")) {
      return Optional.of(DataFormat.AVRO);
    } else if (head.startsWith("PAR1") || head.startsWith("PARE")) {
      return Optional.of(DataFormat.PARQUET);
    }
    return head.startsWith("ORC") ? Optional.of(DataFormat.ORC) : Optional.empty();
  }

  /**
   * A CSV may well start with ORCHARD or PARENT. Bare magic bytes are a file that was cut short.
   */
  private static boolean isText(String head) {
    return !"PAR1".startsWith(head)
        && !"Obj".startsWith(head)
        && head.chars().allMatch(c -> c >= ' ' || c == '\t' || c == '\n' || c == '\r');
  }

  /** By its name alone. */
  static DataFormat claimed(String name) {
    return Labels.find(DataFormat.class, name.substring(name.lastIndexOf('.') + 1))
        .orElse(DataFormat.PARQUET);
  }
}

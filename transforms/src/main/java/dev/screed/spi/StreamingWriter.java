package dev.screed.spi;

import dev.screed.config.Settings;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * A streaming writer, as its last commit shows it. When it restarts, it looks for that commit, and
 * then commits the files of its checkpoint, which no snapshot names yet.
 *
 * @param name such as "the Flink job 3f2a"
 */
public record StreamingWriter(String name, long snapshotId, long committedMillis) {
  /** A paused writer looks the same as a retired one, so only the user can say. */
  public boolean mayReturn(Settings settings) {
    Duration idle = settings.writerIdleTime();
    return idle == null
        || Instant.ofEpochMilli(committedMillis).isAfter(settings.startedAt().minus(idle));
  }

  public String holdsBackExpiry() {
    return "Snapshot %d and those after it are kept beyond the table's retention: it is the last commit of %s, made at %s. That writer looks for it when it restarts, and would otherwise write rows twice. If it is gone for good, set withWriterIdleTime() to less than the time since then."
        .formatted(snapshotId, name, committedAt());
  }

  public String holdsBackOrphans(long files) {
    return "Files that nothing refers to are kept, %d of them, because %s may commit them when it restarts. Its last commit is snapshot %d, made at %s. If it is gone for good, set withWriterIdleTime() to less than the time since then."
        .formatted(files, name, snapshotId, committedAt());
  }

  private Instant committedAt() {
    return Instant.ofEpochMilli(committedMillis).truncatedTo(ChronoUnit.SECONDS);
  }
}

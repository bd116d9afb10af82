package dev.screed.pipeline.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.error.Failure;
import dev.screed.pipeline.console.HumanText;
import dev.screed.report.Report;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** The file of {@code --metrics}. A reader sees the last run's whole, or the one before. */
public final class MetricsFile {
  private final Path file;

  private MetricsFile(Path file) {
    this.file = file;
  }

  /** Finds out that the file cannot be replaced now, and not after the run. */
  public static MetricsFile at(String location) {
    if (location.matches("(?s)[A-Za-z][A-Za-z0-9+.-]+:/.*")) {
      throw new Refusal(
          "--metrics must be a local file, since only a rename replaces one in a single step. Give"
              + " it a path.");
    }
    try {
      Path given = Path.of(location);
      if (Files.exists(given) && !Files.isRegularFile(given)) {
        throw new IOException("It is not an ordinary file");
      }
      MetricsFile metrics = new MetricsFile(Files.exists(given) ? given.toRealPath() : given);
      metrics.earlier();
      Files.delete(Files.createFile(metrics.temporary()));
      return metrics;
    } catch (IOException e) {
      throw new Refusal(cannotWrite(location, e) + " Give --metrics another place.", e);
    }
  }

  /**
   * Replaces the file, and carries over its times of the last success.
   *
   * @param given the tables and patterns that the run was asked for
   */
  public void write(List<TableRef> given, Report report, Instant start) {
    try {
      String text = RunMetrics.of(given, report, earlier(), start, Instant.now());
      Path temporary = temporary();
      try {
        // Files.createTempFile would let only the owner read it.
        try (FileOutputStream out = new FileOutputStream(temporary.toFile())) {
          out.write(text.getBytes(UTF_8));
          out.getFD().sync();
        }
        Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(temporary);
      }
    } catch (IOException e) {
      throw new Failure(cannotWrite(file.toString(), e) + " The run itself is over.", e);
    }
  }

  private LastSuccesses earlier() throws IOException {
    return LastSuccesses.in(Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "");
  }

  /** node_exporter reads only the names that end with ".prom". */
  private Path temporary() throws IOException {
    Path temporary = file.resolveSibling(".screed-" + UUID.randomUUID() + ".tmp");
    Path folder = temporary.getParent();
    if (folder != null && !Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    return temporary;
  }

  private static String cannotWrite(String location, IOException cause) {
    return "Cannot write the metrics %s: %s"
        .formatted(location, HumanText.sentence(Failure.describe(cause)));
  }
}

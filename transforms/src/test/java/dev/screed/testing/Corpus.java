package dev.screed.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The folder of files from other writers that {@code -Dscreed.corpus} names. */
public final class Corpus {
  private Corpus() {}

  /** A folder of the corpus. Skips the test if there is no corpus. */
  public static Path folder(String name) {
    String corpus = System.getProperty("screed.corpus", "");
    assumeTrue(!corpus.isEmpty(), "-Dscreed.corpus is not set");
    return Path.of(System.getProperty("screed.root")).resolve(corpus).resolve(name).normalize();
  }

  /** A writable copy. */
  public static Path copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = to.resolve(from.relativize(file).toString());
        Files.createDirectories(copy.getParent());
        Files.write(copy, Files.readAllBytes(file));
      }
    }
    return to;
  }
}

package dev.screed.judges;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Starts the programs that judge Screed's files. */
public final class Judges {
  private static final Path READERS =
      Path.of(
          Objects.requireNonNullElse(
              System.getenv("SCREED_READERS"),
              System.getProperty("user.home") + "/.cache/screed/readers"));

  private Judges() {}

  /** A script of {@code src/test/python}, in the environment called {@code readers}. */
  public static List<String> python(Path scratch, String readers, String... script)
      throws Exception {
    Path python = READERS.resolve(readers + "/bin/python");
    assertThat(python).as("what .ci/install-readers installs").exists();
    return run(
        scratch,
        new ProcessBuilder(
                Stream.concat(Stream.of(python.toString(), "-B"), Stream.of(script)).toList())
            .directory(Path.of("src/test/python").toFile()));
  }

  /** The lines of a program that ends well. */
  public static List<String> run(Path scratch, ProcessBuilder program) throws Exception {
    Path out = Files.createTempFile(scratch, "out", ".txt");
    Path errors = Files.createTempFile(scratch, "errors", ".txt");
    Process process = program.redirectOutput(out.toFile()).redirectError(errors.toFile()).start();
    try {
      assertThat(process.waitFor(15, TimeUnit.MINUTES)).as("%s ends", program.command()).isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(process.exitValue()).as(Files.readString(errors)).isZero();
    return Files.readAllLines(out);
  }
}

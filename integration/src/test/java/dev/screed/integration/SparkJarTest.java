package dev.screed.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** A run on Spark has the libraries that every other run has, or does not start. */
class SparkJarTest {
  private static final Pattern LIBRARY = Pattern.compile("\\(([\\w.-]+:[\\w.-]+:[\\w.-]+) - ");

  @Test
  void jarHasTheDefaultJarsVersions() throws Exception {
    List<String> own = new ArrayList<>(librariesOf(Spark.JAR));
    assertThat(own).anyMatch(library -> library.startsWith("org.apache.parquet:parquet-hadoop:"));

    own.removeAll(librariesOf(Jar.path()));

    // The last two hold only annotations.
    assertThat(own)
        .allMatch(
            library ->
                library.matches("(org.apache.beam|dev.screed):.*|.*:(jsr305|checker-qual):.*"));
  }

  @Test
  void defaultJarIsRefused() throws Exception {
    assertRefused(Jar.path(), "Submit screed-spark.jar");
  }

  @Test
  void anotherMainClassIsRefused() throws Exception {
    assertRefused(Spark.JAR, "with no --class", "--class", "dev.screed.pipeline.Main");
  }

  @Test
  void secondParquetAmongTheSubmittedJarsIsRefused() throws Exception {
    try (Stream<Path> jars = Files.list(Spark.home().resolve("jars"))) {
      Path parquet =
          jars.filter(jar -> jar.toString().contains("parquet-column")).findAny().orElseThrow();

      assertRefused(
          Spark.JAR,
          parquet.getFileName() + " has org/apache/parquet/",
          "--jars",
          parquet.toString());
    }
  }

  private static void assertRefused(Path jar, String cause, String... sparkFlags) throws Exception {
    List<String> args = new ArrayList<>(List.of("--master", "local[2]"));
    args.addAll(List.of(sparkFlags));

    Jar.Run run = Jar.finish(Spark.submit(Map.of(), args, jar, List.of("--demo")));

    assertThat(run.exitCode()).as(run.output()).isEqualTo(2);
    assertThat(run.output()).contains(cause, "Nothing was changed.");
  }

  private static List<String> librariesOf(Path jar) throws Exception {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      byte[] list = zip.getInputStream(zip.getEntry("META-INF/THIRD-PARTY.txt")).readAllBytes();
      return LIBRARY.matcher(new String(list, UTF_8)).results().map(one -> one.group(1)).toList();
    }
  }
}

package dev.screed.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.benchmarks.servers.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The built jar, copied to a folder that holds nothing else. */
final class Jar {
  /** These JVMs live for seconds, and share two cores. */
  static final List<String> JAVA =
      List.of(
          ProcessHandle.current().info().command().orElseThrow(),
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC");

  /**
   * @param output both streams together
   */
  record Run(int exitCode, String output) {}

  private Jar() {}

  static synchronized Path path() throws Exception {
    Path copy = Servers.folder("jar").resolve("screed.jar");
    return Files.exists(copy)
        ? copy
        : Files.copy(
            Path.of(System.getProperty("screed.root"), "pipeline/target/screed.jar"), copy);
  }

  static Server start(Map<String, String> environment, String... args) throws Exception {
    List<String> command = new ArrayList<>(JAVA);
    command.addAll(List.of("-jar", path().toString()));
    command.addAll(List.of(args));
    return Server.start(command, environment, Servers.folder(Servers.newName()).resolve("output"));
  }

  static Run run(Map<String, String> environment, String... args) throws Exception {
    return finish(start(environment, args));
  }

  static Run finish(Server program) throws Exception {
    try (program) {
      boolean ended = program.process().waitFor(4, TimeUnit.MINUTES);
      assertThat(ended).as("ends, after: %s", program.output()).isTrue();
      return new Run(
          program.process().exitValue(),
          program.output().replaceAll("(?m)^\\[main] INFO org.apache.flink.*\\n", ""));
    }
  }
}

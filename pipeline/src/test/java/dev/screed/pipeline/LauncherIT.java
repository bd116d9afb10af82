package dev.screed.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.RunReport;
import dev.screed.pipeline.demo.DemoTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher, unpacked from the build's archive and reached through a link. */
class LauncherIT {
  private static final String COMPACTED = "Replaced 48 files with 8 files.";

  @TempDir static Path home;
  @TempDir Path folder;

  private static Path installed;

  @BeforeAll
  static void install() throws Exception {
    Path parent = Files.createDirectory(home.resolve("my programs"));
    String name = "screed-" + RunReport.screedVersion();
    String archive = Path.of("target", name + ".tar.gz").toAbsolutePath().toString();
    assertThat(Invocation.ofProcess(parent, new ProcessBuilder("tar", "xzf", archive)).exitCode())
        .isZero();
    installed = parent.resolve(name);
    Files.createSymbolicLink(home.resolve("screed"), home.relativize(installed.resolve("screed")));
  }

  private ProcessBuilder launcher(String settings, String... args) {
    List<String> command = new ArrayList<>(List.of(home.resolve("screed").toString()));
    command.addAll(List.of(args));
    ProcessBuilder process = new ProcessBuilder(command);
    Map<String, String> environment = process.environment();
    environment.put("XDG_CACHE_HOME", folder.resolve("cache").toString());
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + folder);
    settings
        .lines()
        .map(line -> line.split("=", 2))
        .forEach(pair -> environment.put(pair[0], pair[1]));
    return process;
  }

  private Invocation run(String settings, String... args) throws Exception {
    return Invocation.ofProcess(folder, launcher(settings, args));
  }

  private List<Path> cached() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("cache/screed"))) {
      return files.toList();
    }
  }

  @Test
  void buildLeavesItExecutableBesideTheJar() {
    assertThat(Path.of("target/screed"))
        .isExecutable()
        .hasSameBinaryContentAs(installed.resolve("screed"));
  }

  @Test
  void argumentsAndTheExitCodePassThroughAndNoCacheIsNeeded() throws Exception {
    Path file = Files.createFile(folder.resolve("not-a-folder"));

    Invocation run = run("XDG_CACHE_HOME=" + file, "--table=" + folder + "/no such $table");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.out() + run.err()).contains("no such $table").doesNotContain("mkdir");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "JAVA_OPTS=-XX:+UseG1GC",
        "JAVA_OPTS=-XX:+UseParallelGC -Xmn200m",
        "JAVA_OPTS=-Xmx64m",
        "JAVA_OPTS=-Xshare:off",
        "JAVA_TOOL_OPTIONS=-Xms1g",
        "_JAVA_OPTIONS=-XX:+UseG1GC"
      })
  void usersOwnOptionsWinWithoutAWarning(String options) throws Exception {
    Invocation run = run(options, "--version");

    assertThat(run.out()).isEqualTo("screed " + RunReport.screedVersion() + "\n");
    assertThat(run.err().lines()).allMatch(line -> line.startsWith("Picked up "));
  }

  @Test
  void heapFollowsTheMachineUnlessOneIsGiven() throws Exception {
    assertThat(run("JAVA_OPTS=-XX:MaxRAM=6g -XX:+UseG1GC -XshowSettings:vm", "--version").err())
        .containsPattern("Max. Heap Size.*: (2\\.9.|3\\.00)G");
    assertThat(run("JAVA_OPTS=-Xmx2g -XshowSettings:vm", "--version").err())
        .containsPattern("Max. Heap Size.*: 2\\.00G");
    assertThat(cached()).as("a question does not wait for the archive").isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"17.0.15, true", "25, true", "27, false"})
  void onlyKnownJavasGetTheFlagsForTheHeapsGrowth(String version, boolean known) throws Exception {
    Path bin = Files.createDirectory(folder.resolve("bin"));
    script(bin.resolve("java"), "echo \"$@\"");
    script(bin.resolve("nproc"), "echo 2");
    Files.writeString(folder.resolve("release"), "JAVA_VERSION=\"" + version + "\"\n");

    Invocation run =
        run("JAVA_HOME=" + folder + "\nPATH=" + bin + ":" + System.getenv("PATH"), "--version");

    assertThat(run.out()).contains("-XX:+UseParallelGC");
    assertThat(run.out().contains("SizeSupplement=0")).as(run.out()).isEqualTo(known);
  }

  private static void script(Path file, String command) throws IOException {
    Files.writeString(file, "#!/bin/sh\n" + command + "\n");
    assertThat(file.toFile().setExecutable(true)).isTrue();
  }

  @Test
  void wrongJavaHomeIsNamed() throws Exception {
    Invocation run = run("JAVA_HOME=" + folder, "--version");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("JAVA_HOME is " + folder, "Java 17 or later");
  }

  @Test
  void signalReachesTheProgram() throws Exception {
    Path out = folder.resolve("out.txt");
    Process process =
        launcher(
                "SCREED_ARCHIVE=off",
                "--table=" + DemoTable.ICEBERG.build(folder).name(),
                "--every=1h")
            .redirectErrorStream(true)
            .redirectOutput(out.toFile())
            .start();
    try {
      while (process.isAlive() && !Files.readString(out).contains("ound 1")) {
        Thread.sleep(50);
      }
      process.destroy();

      assertThat(process.waitFor(1, TimeUnit.MINUTES)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(out)).isZero();
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void signalWhileTheArchiveIsMadeLeavesNothing() throws Exception {
    Process process = launcher("", "--demo").start();
    List<ProcessHandle> steps = List.of();
    while (process.isAlive() && steps.isEmpty()) {
      Thread.sleep(50);
      steps =
          process
              .children()
              .filter(child -> child.info().command().orElse("").endsWith("java"))
              .toList();
    }
    process.destroy();

    assertThat(process.waitFor()).isEqualTo(1);
    assertThat(steps).isNotEmpty().noneMatch(ProcessHandle::isAlive);
    assertThat(cached()).isEmpty();
  }

  @Test
  @Tag("external")
  void newestJavaRunsWithNoWarningOnAnArchiveThatIsSoundOrDamaged() throws Exception {
    String prefix =
        System.getenv()
            .getOrDefault(
                "SCREED_NEWEST_JAVA", System.getProperty("user.home") + "/.cache/screed/java25");
    String java = "JAVA_HOME=" + prefix + "/lib/jvm";
    Path loaded = folder.resolve("loaded.txt");
    String logging =
        java
            + "\nJAVA_OPTS=-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=%s -Xlog:class+load:file=%s"
                .formatted(folder, loaded);

    assertCompactsQuietly(run(logging, "--demo=paimon", "--runner=flink"));
    assertThat(loaded)
        .content()
        .contains("dev.screed.transforms.Compact source: shared objects file");

    Path archive =
        cached().stream()
            .filter(file -> file.toString().endsWith(".jsa"))
            .findFirst()
            .orElseThrow();
    assertThat(archive.toFile().setWritable(true)).isTrue();
    try (FileChannel file = FileChannel.open(archive, StandardOpenOption.WRITE)) {
      file.write(ByteBuffer.allocate(1 << 20), file.size() / 2);
    }
    assertCompactsQuietly(run(logging, "--demo", "--maxDuration=1h"));
    assertThat(loaded).content().contains("dev.screed.transforms.Compact source: file:");
  }

  private static void assertCompactsQuietly(Invocation run) {
    assertThat(run.exitCode()).as("%s", run).isZero();
    assertThat(run.out()).contains(COMPACTED).doesNotContain("[");
    assertThat(run.err().lines()).allMatch(line -> line.startsWith("Building a sample table"));
  }
}

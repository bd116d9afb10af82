package dev.screed.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.pipeline.demo.DemoTable;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README's commands, as a shell runs them. Only the places that they name are changed. */
class ReadmeIT {
  private static final List<String> COMMANDS = Manual.page("README.md").commands();
  private static final String LAUNCHER = "pipeline/target/screed ";
  private static final String DEMO = "mvn -q compile exec:java";

  @TempDir Path folder;

  @Test
  void everyCommandIsRunByATestOrIsTheBuildThatRunsThem() {
    assertThat(COMMANDS)
        .filteredOn(command -> !command.startsWith(LAUNCHER) && !command.startsWith(DEMO))
        .containsExactly("mvn verify", "mvn -q -Dquick -DskipTests package");
  }

  @Test
  void launcherPlansCompactsAndThenFindsNothingToDoThroughACatalog() throws Exception {
    String table = DemoTable.ICEBERG.build(folder.resolve("lake/db")).name();
    List<String> rows = IcebergRows.of(table);
    Files.writeString(
        folder.resolve("lake.properties"),
        "format=iceberg\ntype=hadoop\nwarehouse=" + folder.resolve("lake"));

    List<String> printed = new ArrayList<>();
    for (String command : COMMANDS) {
      if (command.startsWith(LAUNCHER)) {
        printed.add(run("'" + Manual.ROOT + "'/" + command.replace("/lake/events", table)));
      }
    }

    assertThat(printed)
        .satisfiesExactly(
            plan -> assertThat(plan).contains("This was a dry run."),
            run -> assertThat(run).contains("Replaced 48 files with 8 files."),
            again -> assertThat(again).contains("db.events", "Nothing to do"));
    assertThat(folder.resolve("run.html")).content().contains("Replaced 48 files with 8 files.");
    assertThat(IcebergRows.of(table)).isEqualTo(rows);
  }

  @Test
  @Tag("external")
  void demoRunsFromSourcesThatWereNeverBuilt() throws Exception {
    copySources();

    assertThat(COMMANDS.get(0)).startsWith(DEMO);
    assertThat(run(COMMANDS.get(0))).contains("Replaced 48 files with 8 files.");
  }

  private String run(String command) throws IOException, InterruptedException {
    ProcessBuilder shell = new ProcessBuilder("bash", "-c", command);
    shell.environment().put("SCREED_ARCHIVE", "off");
    shell.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + folder);
    Invocation run = Invocation.ofProcess(folder, shell);
    assertThat(run.exitCode()).as("%s: %s", command, run).isZero();
    assertThat(run.err()).doesNotContain("\tat ");
    return run.out();
  }

  private void copySources() throws IOException {
    Files.walkFileTree(
        Manual.ROOT,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path source, BasicFileAttributes attributes)
              throws IOException {
            if (source.endsWith("target") || source.endsWith(".git")) {
              return FileVisitResult.SKIP_SUBTREE;
            }
            Files.createDirectories(folder.resolve(Manual.ROOT.relativize(source)));
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path source, BasicFileAttributes attributes)
              throws IOException {
            Files.copy(source, folder.resolve(Manual.ROOT.relativize(source)));
            return FileVisitResult.CONTINUE;
          }
        });
  }
}

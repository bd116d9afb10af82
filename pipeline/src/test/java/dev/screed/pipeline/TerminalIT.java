package dev.screed.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar on a pseudo-terminal, which Debian's essential {@code script} provides. */
@Tag("external")
class TerminalIT {
  private static final String ESCAPE = "\033";

  @TempDir Path folder;

  @Test
  void progressIsDrawnOnTheTerminalWhileARedirectedSummaryStaysPlain() throws Exception {
    Invocation run = onTerminal("--demo >summary.txt");

    assertThat(run.exitCode()).as("%s", run).isZero();
    assertThat(run.out()).contains(ESCAPE + "[2m", " s)").endsWith(ESCAPE + "[K");
    assertThat(folder.resolve("summary.txt"))
        .content()
        .contains("Replaced 48 files")
        .doesNotContain(ESCAPE);
  }

  @Test
  void redirectedErrorsStayPlainBesideATerminal() throws Exception {
    Invocation run = onTerminal("--mode=ful 2>log.txt");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(folder.resolve("log.txt")).content().startsWith("error: ").doesNotContain(ESCAPE);
  }

  private Invocation onTerminal(String flags) throws Exception {
    String command = "java -Djava.io.tmpdir=. -jar \"$JAR\" " + flags;
    ProcessBuilder script =
        new ProcessBuilder("script", "--quiet", "--return", "--command", command, "/dev/null");
    script.environment().put("JAR", Path.of("target/screed.jar").toAbsolutePath().toString());
    script.environment().put("TERM", "xterm");
    script.environment().remove("NO_COLOR");
    return Invocation.ofProcess(folder, script);
  }
}

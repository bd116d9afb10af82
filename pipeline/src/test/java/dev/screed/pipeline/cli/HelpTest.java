package dev.screed.pipeline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.RunReport;
import dev.screed.pipeline.Invocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HelpTest {
  private static final String START = "<!-- Generated from Flags.java: see CONTRIBUTING.md. -->\n";
  private static final String END = "<!-- End of the generated part. -->\n";

  @ParameterizedTest
  @ValueSource(strings = {"--help", "-h", "help", "--mode=ful oops --help"})
  void helpListsEveryFlagInTwoScreens(String line) {
    Invocation run = Invocation.of(line.split(" "));

    assertThat(run.exitCode()).isZero();
    assertThat(run.out())
        .contains(Flags.ALL.stream().map(flag -> "\n  " + flag.usage()).toList())
        .contains("minor, major, full or none", "(default: screed.mode, or else full)");
    assertThat(run.out().lines()).hasSizeLessThan(90).allMatch(text -> text.length() <= 100);
  }

  @Test
  void noArgumentsGiveTheShortUsage() {
    Invocation run = Invocation.of();

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("Usage:", "--demo", "--help");
    assertThat(run.err().lines()).hasSizeLessThan(15);
  }

  @Test
  void versionIsOneLine() {
    assertThat(Invocation.of("--version"))
        .isEqualTo(new Invocation(0, "screed " + RunReport.screedVersion() + "\n", ""));
  }

  @Test
  void optionsPageIsWhatTheFlagsSay() throws IOException {
    Path file = Path.of(System.getProperty("screed.root"), "docs/options.md");
    String page = Files.readString(file);
    String current =
        page.substring(0, page.indexOf(START))
            + START
            + tables()
            + page.substring(page.indexOf(END));
    if (Boolean.getBoolean("screed.regenerate")) {
      Files.writeString(file, current);
    }

    assertThat(Files.readString(file))
        .as("-Dscreed.regenerate=true rewrites it")
        .isEqualTo(current);
  }

  private static String tables() {
    StringBuilder text = new StringBuilder();
    for (Flags.Group group : Flags.GROUPS) {
      text.append("\n| %s | Meaning | Default |\n|---|---|---|\n".formatted(group.title()));
      for (Flag<?> flag : group.flags()) {
        text.append(
            "| `%s` | %s | %s |\n"
                .formatted(
                    flag.synopsis(),
                    flag.meaning().replaceAll("--\\w+|\\w+=[\\w./=-]*\\w|db\\.\\S+", "`$0`"),
                    flag.byDefault()
                        .orElse("")
                        .replaceAll("[\\w-]+[._][\\w.-]+|target-file-size", "`$0`")));
      }
    }
    return text.append('\n').toString();
  }
}

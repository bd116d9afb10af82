package dev.screed.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.screed.pipeline.cli.Arguments;
import dev.screed.pipeline.cli.BeamFlags;
import dev.screed.pipeline.cli.TransformSetup;
import dev.screed.pipeline.demo.DemoTable;
import dev.screed.pipeline.demo.PaimonSample;
import dev.screed.report.Report;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManualTest {
  private static final Pattern CLASS = Pattern.compile("(?m)^(?:public )?(?:final )?class (\\w+)");

  private static final String PROGRAM = "^(.*-jar \\S*screed\\.jar|(\\w+=\\S+ )*\\S*screed) ";

  /** What an example that is only some statements may take for granted. */
  private static final String FRAME =
      """
      import dev.screed.report.*;
      import dev.screed.runners.*;
      import dev.screed.table.*;
      import dev.screed.transforms.*;
      import java.nio.file.*;
      import java.time.*;
      import java.util.*;
      import org.apache.beam.sdk.*;
      import org.apache.beam.sdk.options.*;
      import org.apache.beam.sdk.transforms.*;
      import org.apache.beam.sdk.values.*;
      class Example {
        Pipeline pipeline;
        PipelineOptions options;
        String[] args;
        void run() throws Exception {
          %s
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void javaExamplesCompile() throws IOException {
    List<String> examples =
        Manual.pages().stream().flatMap(page -> page.blocks("java").stream()).toList();

    assertThat(examples).isNotEmpty();
    for (String example : examples) {
      Matcher whole = CLASS.matcher(example);
      Path source =
          whole.find()
              ? Files.writeString(folder.resolve(whole.group(1) + ".java"), example)
              : Files.writeString(folder.resolve("Example.java"), FRAME.formatted(example));
      ByteArrayOutputStream log = new ByteArrayOutputStream();
      int exitCode =
          ToolProvider.getSystemJavaCompiler()
              .run(null, log, log, "-proc:none", "-d", folder.toString(), source.toString());
      assertThat(exitCode).as("%s", log).isZero();
    }
  }

  @Test
  void flagsOfEveryCommandAreAccepted() throws IOException {
    List<String> commands =
        Manual.pages().stream()
            .flatMap(page -> page.commands().stream())
            .filter(command -> command.matches(PROGRAM + ".*"))
            .toList();

    assertThat(commands).hasSizeGreaterThan(10);
    for (String command : commands) {
      assertThatCode(
              () -> {
                Arguments args = new Arguments(flagsOf(command));
                TransformSetup.settings(args).apply(Compact.tables(TableRef.path("/t")));
                BeamFlags.parse(args.forBeam());
              })
          .as(command)
          .doesNotThrowAnyException();
    }
  }

  @Test
  void linksLeadToFilesAndHeadingsThatExist() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Manual page : Manual.pages()) {
      for (String link : page.find("\\]\\((?!https?:)([^)]+)\\)")) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
        if (!Files.exists(target) || (parts.length > 1 && !anchors(target).contains(parts[1]))) {
          broken.add(page + ": " + link);
        }
      }
    }

    assertThat(broken).isEmpty();
  }

  @Test
  void readmeListsEveryPageButThoseThatContributingLists() throws IOException {
    for (Manual page : Manual.pages().stream().skip(1).toList()) {
      String name = page.toString();
      Manual index =
          Manual.page(name.startsWith("docs/contributing/") ? "CONTRIBUTING.md" : "README.md");

      assertThat(index.find("\\]\\(([^)#]+\\.md)")).as("%s", index).contains(name);
    }
  }

  @Test
  void avroRecipesLeaveNoAvro() throws IOException {
    DemoTable.ICEBERG.build(folder.resolve("lake"));
    IcebergRows.load(folder + "/lake/events")
        .updateProperties()
        .set("write.format.default", "avro")
        .remove("self-optimizing.rewrite-all-avro")
        .commit();
    PaimonSample.build(folder + "/lake/shop.db/orders");
    OldAvro.write(folder.resolve("landing/clicks/dt=2026-01-01"), 0);
    List<String> recipes = Manual.page("docs/avro.md").commands();

    assertThat(recipes).hasSize(4);
    for (String recipe : recipes) {
      String[] flags =
          flagsOf(recipe).stream()
              .map(flag -> flag.replace("=/", "=" + folder + "/"))
              .toArray(String[]::new);
      Report.TableRow table = Invocation.report(folder, flags).tables().get(0);
      assertThat(table.before().avroFiles()).as(recipe).isPositive();
      assertThat(table.after().avroFiles()).as(recipe).isZero();
    }
  }

  /** The words after the program, up to a redirection or a pipe, without their quotes. */
  private static List<String> flagsOf(String command) {
    String rest = command.replaceFirst(PROGRAM, "").replaceFirst(" \\d?[>|&].*", "");
    return Pattern.compile("(?:[^\\s'\"]|'[^']*'|\"[^\"]*\")+")
        .matcher(rest)
        .results()
        .map(word -> word.group().replaceAll("['\"]", ""))
        .toList();
  }

  private static List<String> anchors(Path page) {
    return new Manual(page)
        .find("(?m)^#+ (.*)").stream()
            .map(
                title ->
                    title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
            .toList();
  }
}

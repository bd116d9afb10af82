package dev.screed.pipeline.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.ReportJson;
import dev.screed.pipeline.IcebergRows;
import dev.screed.pipeline.Invocation;
import dev.screed.pipeline.demo.DemoTable;
import dev.screed.pipeline.html.HtmlReport;
import dev.screed.report.Report;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SummaryTest {
  @TempDir Path folder;
  private String table;

  @BeforeEach
  void makeTable() throws IOException {
    table = DemoTable.ICEBERG.build(folder).name();
  }

  @Test
  void planGivesFilesBeforeAndAfterAndDrawsTheLoads() {
    assertThat(summary("--dry-run", "--shards=4"))
        .containsSubsequence(
            "planned",
            "before     48 files",
            "after      about 8 files",
            "shard 0    #",
            "shard 3",
            "linear",
            "size-aware-batch",
            "cost-aware",
            "Nothing was changed.");
  }

  @Test
  void whatIsLeftAloneComesWithTheFlagThatWouldTakeIt() {
    assertThat(summary("--mode=minor", "--rewriteAllAvro=false"))
        .contains("left alone 8 groups", "--mode=full takes them", "Avro files; --rewriteAllAvro");
    assertThat(summary("--dryRun", "--maxRewriteBytes=100KB"))
        .contains("a larger --maxRewriteBytes takes them", "for the next run");
  }

  @Test
  void conversionOfDeletesIsNotCalledAReplacement() throws IOException {
    summary();
    IcebergRows.deleteFirstKey(IcebergRows.load(table));

    assertThat(summary("--mode=minor"))
        .containsSubsequence(
            "committed  the deletes of 1 file",
            "(positions)",
            "Converted the equality deletes of 1 file.")
        .doesNotContain("Replaced", "housekeeping");
  }

  @Test
  void wavesAndExpiryAreCounted() {
    IcebergRows.load(table)
        .updateProperties()
        .set("history.expire.max-snapshot-age-ms", "1")
        .commit();

    assertThat(summary("--partialProgress", "--maxCommits=2", "--verify", "--expireSnapshots"))
        .containsSubsequence(
            "after      8 files",
            "snapshots  2 committed",
            "expired    2 snapshots",
            "Replaced 48 files with 8 files.");
    assertThat(summary()).contains("--rewriteAll rewrites them anyway", "Nothing to do");
  }

  @Test
  void expiryThatWasSkippedIsNotBlamedOnTheRetention() {
    IcebergRows.load(table).updateProperties().set("gc.enabled", "false").commit();

    assertThat(summary("--dryRun", "--expireSnapshots")).doesNotContain("keep them all");
  }

  @Test
  void reasonsOfFastPathsAndUpkeepAreOnThePageAndShownWhenVerbose() throws IOException {
    String json =
        new String(ReportJson.write(Invocation.report(folder, "--table=" + table)), UTF_8);
    Report report =
        ReportJson.read(
            json.replaceAll("(\"declined\"\\s*:\\s*\\[)", "$1\"it is odd\"").getBytes(UTF_8));
    String[] details = {
      "declined in 8 groups, because it is odd", "carry statistics: nothing to do"
    };

    assertThat(printed(report, true)).contains(details);
    assertThat(printed(report, false)).doesNotContain(details);
    assertThat(new String(HtmlReport.render(report), UTF_8)).contains(details);
  }

  @Test
  void reportWordsSettingsAsFlags() throws IOException {
    Path report = folder.resolve("report.json");
    Path page = folder.resolve("report.html");
    Invocation run =
        Invocation.of(
            "--table=" + table,
            "--output=" + folder.resolve("copy"),
            "--report=" + report,
            "--htmlReport=" + page);

    assertThat(List.of(run.err(), Files.readString(report), Files.readString(page)))
        .allSatisfy(text -> assertThat(text).contains("--output is for plain directories"));
  }

  @Test
  void copyIsNotCalledAReplacement() {
    Path copy = folder.resolve("copy");
    Path plain = folder.resolve("plain");
    assertThat(Path.of(table, "data").toFile().renameTo(plain.toFile())).isTrue();

    assertThat(Invocation.of("--table=" + plain, "--output=" + copy).out())
        .contains("Copied the rows of 48 files into", " in " + copy)
        .doesNotContain("Replaced");
  }

  @Test
  void dryRunThatFailsInPartSaysThatItWasOneAndNamesTheTable() throws IOException {
    Path other = Files.createDirectory(folder.resolve("other"));
    Path file = Files.writeString(folder.resolve("catalog"), "type=hadoop");

    assertThat(Invocation.of("--table=" + table + "," + other.resolve("gone"), "--dryRun").out())
        .contains("This was a dry run")
        .doesNotContain("did not finish");
    assertThat(Invocation.of("--catalog=" + file, "--table=db.one,db.two").err())
        .contains("error: db.one: The catalog file", "error: db.two: The catalog file");
  }

  private static String printed(Report report, boolean verbose) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    Terminal terminal = Terminal.piped(new PrintStream(text, true, UTF_8));
    new ReportSummary(report, terminal, terminal, verbose).print();
    return text.toString(UTF_8);
  }

  private String summary(String... flags) {
    Invocation run =
        Invocation.of(
            Stream.concat(Stream.of("--table=" + table), Stream.of(flags)).toArray(String[]::new));
    assertThat(run.exitCode()).as("%s", run).isZero();
    return run.out();
  }
}

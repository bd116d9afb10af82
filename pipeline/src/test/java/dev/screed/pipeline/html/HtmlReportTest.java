package dev.screed.pipeline.html;

import static dev.screed.pipeline.html.Browser.Scheme.DARK;
import static dev.screed.pipeline.html.Browser.Scheme.LIGHT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.screed.engine.ReportJson;
import dev.screed.pipeline.IcebergRows;
import dev.screed.pipeline.Invocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The HTML report, in a real browser. */
@Tag("external")
class HtmlReportTest {
  private static final String MARKUP = "</script><script>parent.ran=1</script><b id=x>&amp;%s水<!--";

  @TempDir static Path folder;
  private static String table;
  private static Path plan;
  private static Path page;

  @BeforeAll
  static void compactATableWithMarkupInItsNames() throws IOException {
    Schema schema = new Schema(Types.NestedField.required(1, "name", Types.StringType.get()));
    table = folder.resolve("<i>table").toString();
    Table iceberg =
        new HadoopTables(new Configuration())
            .create(schema, PartitionSpec.builderFor(schema).identity("name").build(), table);
    for (FileFormat format : List.of(FileFormat.PARQUET, FileFormat.AVRO, FileFormat.ORC)) {
      for (String name : List.of(MARKUP, "plain")) {
        IcebergRows.append(
            iceberg, format, List.of(GenericRecord.create(schema).copy("name", name)));
      }
    }
    plan = folder.resolve("plan.html");
    page = folder.resolve("run.html");
    Invocation.report(folder, "--table=" + table, "--htmlReport=" + plan, "--dryRun");
    Invocation.report(folder, "--table=" + table, "--htmlReport=" + page, "--shards=2");
  }

  @Test
  void pageShowsTheRunAndNamesStayText() throws Exception {
    JsonNode seen =
        Browser.ask(
            page,
            LIGHT,
            """
            return {
              title: texts("h1"), sections: all("section").map((node) => node.id),
              notes: texts("#tables li"), health: texts("#health td"),
              figures: texts(".figure b"), panels: texts("#load h3"), formats: texts("#formats .legend"),
              columns: all("#load .column").length, lanes: all("#timeline .accent").length,
              partitions: texts("#groups td.name"), injected: all("#x, h1 i, main script").length,
              ran: "ran" in window, fetched: view.performance.getEntriesByType("resource").length };
            """);

    assertThat(texts(seen, "title")).containsExactly(table);
    assertThat(texts(seen, "sections"))
        .containsExactly("health", "load", "sizes", "formats", "timeline", "tables", "groups");
    assertThat(texts(seen, "notes")).contains("upkeep carry statistics: nothing to do");
    assertThat(texts(seen, "health")).startsWith("6 → 2").contains("2 → 0", "6 → 7");
    assertThat(texts(seen, "figures")).startsWith("6 → 2");
    assertThat(texts(seen, "panels").toString())
        .containsSubsequence("cost-aware", "planned", "actual", "linear");
    assertThat(texts(seen, "formats"))
        .startsWith("Avro: 2 filesParquet: 2 filesORC: 2 files", "Parquet: 2 files");
    assertThat(seen.get("columns").asInt()).isEqualTo(6);
    assertThat(seen.get("lanes").asInt()).isEqualTo(2);
    assertThat(texts(seen, "partitions")).containsExactlyInAnyOrder("name=" + MARKUP, "name=plain");
    assertThat(seen.get("injected").asInt()).isZero();
    assertThat(seen.get("ran").asBoolean()).isFalse();
    assertThat(seen.get("fetched").asInt()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void textStandsOutInLightAndDark(Browser.Scheme scheme) throws Exception {
    JsonNode seen =
        Browser.ask(
            page,
            scheme,
            """
            const light = (colour) => colour.match(/\\d+/g).slice(0, 3)
              .reduce((sum, c, i) => sum + [0.2126, 0.7152, 0.0722][i] * (c / 255) ** 2.2, 0.05);
            const back = light(view.getComputedStyle(all("section")[0]).backgroundColor);
            const ratios = all("main *").map((node) => light(view.getComputedStyle(node).color) / back);
            return { back, contrast: Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio))) };
            """);

    assertThat(seen.get("back").asDouble() < 0.5).isEqualTo(scheme == DARK);
    assertThat(seen.get("contrast").asDouble()).isGreaterThan(4.5);
  }

  @Test
  void planHasNoTimelineAndNoActualLoad() throws Exception {
    JsonNode seen = Browser.ask(plan, LIGHT, "return { parts: texts('.status, h2, #load h3') };");

    assertThat(texts(seen, "parts").toString())
        .contains("planned", "Load", "Groups")
        .doesNotContain("Timeline", "actual");
  }

  @Test
  void refusedRunShowsItsCause() throws Exception {
    Path refused = folder.resolve("refused.html");
    Invocation.of("--table=" + folder.resolve("<b>missing"), "--htmlReport=" + refused);

    JsonNode seen =
        Browser.ask(refused, LIGHT, "return { parts: texts('.status, #problems li') };");

    assertThat(texts(seen, "parts").toString())
        .containsSubsequence("refused", "error", "<b>missing");
  }

  @Test
  void fiftyThousandGroupsAreSortedAndFilteredWhileOnlyAPageIsDrawn() throws Exception {
    ObjectMapper json = new ObjectMapper();
    ObjectNode report = (ObjectNode) json.readTree(folder.resolve("report.json").toFile());
    ObjectNode model = (ObjectNode) report.at("/groups/0");
    ArrayNode groups = report.putArray("groups");
    for (int i = 0; i < 50_000; i++) {
      groups.add(model.deepCopy().put("partition", "hh=" + i).put("inputBytes", (i + 7) % 50_000));
    }
    Path large =
        Files.write(
            folder.resolve("large.html"),
            HtmlReport.render(ReportJson.read(json.writeValueAsBytes(report))));

    JsonNode seen =
        Browser.ask(
            large,
            LIGHT,
            """
            const steps = [
              () => {}, () => click("Partition"), () => click("Next"), () => click("Partition"), () => type("HH=1234")];
            const tops = steps.map((step) => (step(), texts("#groups td.name")[0]));
            const found = texts("#groups td.name").length;
            type("");
            return { tops, found, elements: all("*").length };
            """);

    assertThat(texts(seen, "tops"))
        .containsExactly("hh=49992", "hh=0", "hh=50", "hh=49999", "hh=12349");
    assertThat(seen.get("found").asInt()).isEqualTo(11);
    assertThat(seen.get("elements").asInt()).isLessThan(1500);
    assertThat(Files.size(large)).isLessThan(4 << 20);
  }

  private static List<String> texts(JsonNode seen, String field) {
    return StreamSupport.stream(seen.get(field).spliterator(), false)
        .map(JsonNode::asText)
        .toList();
  }
}

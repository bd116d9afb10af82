package dev.screed.pipeline.html;

import static dev.screed.pipeline.html.Browser.Scheme.LIGHT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.screed.pipeline.SmallWarehouse;
import dev.screed.pipeline.ThousandTables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page of many tables, in a real browser. */
@Tag("external")
class HealthPageTest {
  @TempDir Path folder;

  @Test
  void thousandTablesComeWorstFirstAndAreSortedAndFilteredWhileOnlyAPageIsDrawn() throws Exception {
    Path page =
        Files.write(
            folder.resolve("health.html"), HtmlReport.render(ThousandTables.health(folder)));

    JsonNode seen =
        Browser.ask(
            page,
            LIGHT,
            """
            const names = () => texts("#health td.name");
            const [worst, elements, injected] = [names(), all("*").length, all("#x").length];
            const box = all("#health .scroll")[0];
            const overflow = box.scrollWidth - box.clientWidth;
            const steps = [() => click("Data files"), () => click("#"), () => click("Table"), () => type("LEDGER_99")];
            const tops = steps.map((step) => (step(), names()[0]));
            const found = names().length;
            type("");
            click("Next");
            return { worst: worst.slice(0, 2), tops, found, elements, injected, overflow,
              title: texts("h1")[0], position: texts("#health .line .soft").at(-1) };
            """);

    assertThat(seen.get("title").asText()).isEqualTo("Health of 1,000 tables");
    assertThat(seen.get("worst"))
        .map(JsonNode::asText)
        .containsExactly(ThousandTables.REFUSED, ThousandTables.ODD);
    assertThat(seen.get("tops"))
        .map(JsonNode::asText)
        .containsExactly(
            ThousandTables.ODD,
            ThousandTables.REFUSED,
            ThousandTables.ODD,
            "finance.eu.ledger_990");
    assertThat(seen.get("found").asInt()).isEqualTo(2);
    assertThat(seen.get("position").asText()).isEqualTo("51 to 100 of 1,000");
    assertThat(seen.get("injected").asInt()).isZero();
    assertThat(seen.get("overflow").asInt()).isZero();
    assertThat(seen.get("elements").asInt()).isLessThan(1500);
  }

  @Test
  void runShowsFiguresBeforeAndAfterAndTellsUpkeepFromCompaction() throws Exception {
    SmallWarehouse lake = new SmallWarehouse(folder);
    lake.create("small", 3);
    lake.create("old", 2, Map.of("screed.mode", "none", "history.expire.max-snapshot-age-ms", "0"));
    Path page = folder.resolve("run.html");
    lake.run("--expireSnapshots", "--htmlReport=" + page);

    JsonNode seen =
        Browser.ask(page, LIGHT, "return texts('.tally, #health summary, #health td:not(.name)');");

    assertThat(seen)
        .map(JsonNode::asText)
        .containsSubsequence(
            "1 compacted, 1 maintained",
            "db.small",
            "compacted",
            "3 → 1",
            "db.old",
            "maintained",
            "2 → 1");
  }
}

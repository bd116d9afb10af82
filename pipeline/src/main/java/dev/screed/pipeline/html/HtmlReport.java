package dev.screed.pipeline.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.screed.engine.ReportJson;
import dev.screed.pipeline.console.FoldedWarnings;
import dev.screed.pipeline.console.ReportRemarks;
import dev.screed.pipeline.console.TableTally;
import dev.screed.pipeline.outcome.Standing;
import dev.screed.pipeline.outcome.TableStory;
import dev.screed.pipeline.outcome.WorstFirst;
import dev.screed.report.Report;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;

/**
 * A report as one page that needs no other file and no network. The report is in it as JSON, which
 * its script turns into text nodes, so a name from a table is never read as markup.
 */
public final class HtmlReport {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private HtmlReport() {}

  public static byte[] render(Report report) throws IOException {
    String style = resource("report.css");
    String script =
        resource("parts.js")
            + resource("charts.js")
            + resource("listing.js")
            + resource("groups.js")
            + resource("tables.js")
            + resource("page.js");
    // Only this very style and script may act, and nothing may be fetched.
    String policy =
        "default-src 'none'; img-src data:; style-src %s; script-src %s"
            .formatted(fingerprint(style), fingerprint(script));
    return resource("report.html")
        .formatted(policy, style, data(WorstFirst.of(report)), script)
        .getBytes(UTF_8);
  }

  private static String data(Report report) throws IOException {
    ObjectNode data = (ObjectNode) MAPPER.readTree(ReportJson.write(report));
    data.set("groups", byColumn(data.get("groups")));
    data.put("verdict", ReportRemarks.verdict(report));
    data.putPOJO("errors", ReportRemarks.errors(report));
    data.set("warnings", MAPPER.valueToTree(FoldedWarnings.of(report)));
    data.put("tally", TableTally.of(report));
    data.put("statusWords", Standing.of(report).wordsFor(report.status()));
    List<TableStory> stories = TableStory.allOf(report);
    for (int index = 0; index < stories.size(); index++) {
      TableStory story = stories.get(index);
      ObjectNode table = (ObjectNode) data.get("tables").get(index);
      ArrayNode notes = table.put("standing", story.standing().label()).putArray("notes");
      ReportRemarks.notes(story).forEach(notes::addPOJO);
      ReportRemarks.details(story.row(), story.groups()).forEach(notes::addPOJO);
    }
    // JSON has this character only in strings, where it could end the script element.
    return MAPPER.writeValueAsString(data).replace("<", "\\u003c");
  }

  /** Each field's distinct values once, and an index for each row: a tenth of the size. */
  private static ObjectNode byColumn(JsonNode rows) {
    ObjectNode columns = MAPPER.createObjectNode();
    for (Map.Entry<String, JsonNode> field : rows.path(0).properties()) {
      ObjectNode column = columns.putObject(field.getKey());
      ArrayNode values = column.putArray("values");
      ArrayNode indexes = column.putArray("indexes");
      Map<JsonNode, Integer> seen = new HashMap<>();
      for (JsonNode row : rows) {
        indexes.add(
            seen.computeIfAbsent(row.get(field.getKey()), value -> values.add(value).size() - 1));
      }
    }
    return columns;
  }

  private static String fingerprint(String text) {
    return "'sha256-" + Base64.getEncoder().encodeToString(DigestUtils.sha256(text)) + "'";
  }

  private static String resource(String name) throws IOException {
    // A browser hashes the text after it has dropped any carriage returns.
    return IOUtils.toString(HtmlReport.class.getResource(name), UTF_8).replace("\r", "");
  }
}

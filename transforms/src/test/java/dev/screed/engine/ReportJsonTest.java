package dev.screed.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.screed.report.Report;
import dev.screed.report.Status;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;

class ReportJsonTest {
  @Test
  void reportOfTheFirstReleaseStillOpens() throws IOException {
    String stored =
        """
        {"reportVersion": 1, "screedVersion": "0.1.0", "runId": "run", "status": "compacted",
         "startedAt": "2026-01-01T00:00:00Z", "finishedAt": "2026-01-01T00:00:09Z",
         "distribution": "cost-aware", "forecasts": [], "warnings": [],
         "totals": {"filesRemoved": 6, "filesAdded": 1, "bytesRead": 5, "bytesWritten": 4,
                    "rowsRead": 3, "rowsWritten": 2},
         "tables": [], "shards": [], "groups": []}
        """;

    Report report = ReportJson.read(stored.getBytes(UTF_8));

    assertThat(report.status()).isEqualTo(Status.COMPACTED);
    assertThat(report.totals()).isEqualTo(new Report.Totals(6, 1, 5, 4, 3, 2));
    assertThat(report.dryRun()).isFalse();
    assertThat(report.output()).isNull();
  }

  @Test
  void reportThatTheReleaseWroteReadsWholeWithTheNewListsEmpty() throws IOException {
    byte[] stored;
    try (InputStream in = getClass().getResourceAsStream("report-0.1.0.json")) {
      stored = in.readAllBytes();
    }
    ObjectMapper json = new ObjectMapper();
    ObjectNode expected = (ObjectNode) json.readTree(stored);
    expected.put("dryRun", false).put("health", false).put("stopped", false);
    expected.putNull("output").putNull("mode").putArray("skippedTables");
    ObjectNode table = (ObjectNode) expected.at("/tables/0");
    table.put("workLeft", false).put("busyMillis", 0).putArray("upkeep");
    table.putNull("healthBefore").putNull("healthAfter").putNull("watch");
    ((ObjectNode) expected.at("/groups/0")).putArray("declined");

    assertThat(json.readTree(ReportJson.write(ReportJson.read(stored)))).isEqualTo(expected);
  }
}

package dev.screed.pipeline;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.screed.engine.ReportJson;
import dev.screed.report.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** A real health report, with its one table multiplied into a large and varied warehouse. */
public final class ThousandTables {
  /** The worst of those that could be read. */
  public static final String ODD = "db.\"it's\" </script><b id=x>&amp;";

  public static final String REFUSED = "sales.legacy";

  private static final List<String> DATABASES = List.of("sales", "web", "finance.eu", "ml");
  private static final List<String> NOUNS = List.of("orders", "clicks", "sessions", "ledger");

  private ThousandTables() {}

  public static Report health(Path folder) throws IOException {
    SmallWarehouse lake = new SmallWarehouse(folder);
    lake.create("model", 2);
    ObjectMapper json = new ObjectMapper();
    ObjectNode report =
        (ObjectNode)
            json.readTree(ReportJson.write(Invocation.report(folder, lake.flags("--health"))));
    ObjectNode model = (ObjectNode) report.at("/tables/0");
    report.put("status", "failed").putArray("groups");
    ArrayNode tables = report.putArray("tables");
    Random random = new Random(1);
    for (int i = 0; i < 998; i++) {
      String name = DATABASES.get(i % 4) + "." + NOUNS.get(i / 4 % 4) + "_" + i;
      tables.add(vary(model, name, (long) Math.pow(10, 0.5 + 4 * random.nextDouble()), random));
    }
    tables.add(vary(model, ODD, 240_001, random));
    tables.add(
        model
            .deepCopy()
            .put("table", REFUSED)
            .put("status", "refused")
            .put("error", "There is no property screed.mdoe. Did you mean screed.mode?")
            .putNull("healthBefore"));
    return ReportJson.read(json.writeValueAsBytes(report));
  }

  private static ObjectNode vary(ObjectNode model, String name, long files, Random random) {
    boolean healthy = files % 3 == 0;
    long size = (long) Math.pow(2, healthy ? 28 : 15 + 9 * random.nextDouble());
    long avro = !healthy && random.nextInt(5) == 0 ? files / 2 : 0;
    long deletes = !healthy && random.nextInt(3) == 0 ? files / 9 : 0;
    long work = healthy ? 0 : files;
    long freed = healthy ? 0 : (long) (files * size * random.nextDouble() / 2);
    ObjectNode table = model.deepCopy().put("table", name);
    table.put("status", healthy ? "nothing-to-do" : "planned");
    ObjectNode before = table.withObject("/before").put("files", files).put("bytes", files * size);
    ArrayNode sizes =
        before.put("avroFiles", avro).put("parquetFiles", files - avro).putArray("filesBySize");
    for (long least = 1; least <= size; least *= 2) {
      sizes.add(least * 2 > size ? files : 0);
    }
    table
        .putObject("expired")
        .put("snapshots", healthy ? 0 : files / 50)
        .put("files", 0)
        .put("bytes", freed);
    table
        .withObject("/healthBefore")
        .put("rows", files * 1000)
        .put("deletedRows", deletes * random.nextInt(4000))
        .put("deleteFiles", deletes)
        .put("sortedRuns", random.nextInt(4) == 0 ? 1 + random.nextInt(30) : 0)
        .put("manifests", 1 + files / (20 + random.nextInt(200)))
        .put("snapshots", 1 + files / 40)
        .put("expirableBytes", freed)
        .put("workFiles", work)
        .put("workBytes", work * size)
        .put("workMicros", work * (3000 + size / 100));
    return table;
  }
}

import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.FlinkSink;
import org.apache.iceberg.jdbc.JdbcCatalog;

/**
 * Upserts rows of an id and a number into a table of a JDBC catalog, and prints how many. Row n has
 * the number n, and the nth id that the seed 0 draws. The job fails where it would restart.
 */
public final class UpsertJob {
  private static final String LOOPBACK = "127.0.0.1";
  private static final AtomicLong SENT = new AtomicLong();

  private record Upserts(long keys, String stopFile) implements SourceFunction<RowData> {
    @Override
    public void run(SourceContext<RowData> out) throws InterruptedException {
      SplittableRandom ids = new SplittableRandom(0);
      while (!Files.exists(Path.of(stopFile))) {
        synchronized (out.getCheckpointLock()) {
          out.collect(GenericRowData.of(ids.nextLong(keys), SENT.getAndIncrement()));
        }
        Thread.sleep(5);
      }
    }

    @Override
    public void cancel() {}
  }

  private UpsertJob() {}

  public static void main(String[] args) throws Exception {
    Properties file = new Properties();
    try (Reader text = Files.newBufferedReader(Path.of(args[0]))) {
      file.load(text);
    }
    Map<String, String> catalog = new HashMap<>();
    file.stringPropertyNames().forEach(key -> catalog.put(key, file.getProperty(key)));
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "execution.checkpointing.interval", "2s",
                "restart-strategy.type", "none",
                "jobmanager.bind-host", LOOPBACK,
                "taskmanager.bind-host", LOOPBACK,
                "rest.bind-address", LOOPBACK));
    StreamExecutionEnvironment flink =
        StreamExecutionEnvironment.createLocalEnvironment(1, settings);
    CatalogLoader loader =
        CatalogLoader.custom(
            catalog.get("name"),
            catalog,
            new org.apache.hadoop.conf.Configuration(),
            JdbcCatalog.class.getName());
    FlinkSink.forRowData(
            flink.addSource(
                new Upserts(Long.parseLong(args[2]), args[3]), TypeInformation.of(RowData.class)))
        .tableLoader(TableLoader.fromCatalog(loader, TableIdentifier.parse(args[1])))
        .upsert(true)
        .equalityFieldColumns(List.of("id"))
        .append();
    flink.execute();
    System.out.println(SENT.get());
    System.exit(0);
  }
}

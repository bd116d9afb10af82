import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.paimon.flink.action.ActionBase;
import org.apache.paimon.flink.action.ActionFactory;

/** Runs one of Paimon's actions as a batch job, on a Flink of two slots in this process. */
public final class LocalAction {
  private static final String LOOPBACK = "127.0.0.1";

  private LocalAction() {}

  public static void main(String[] args) throws Exception {
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "execution.runtime-mode", "BATCH",
                "execution.batch.adaptive.auto-parallelism.enabled", "false",
                "taskmanager.numberOfTaskSlots", "2",
                "jobmanager.bind-host", LOOPBACK,
                "taskmanager.bind-host", LOOPBACK,
                "rest.bind-address", LOOPBACK));
    ((ActionBase) ActionFactory.createAction(args).orElseThrow())
        .withStreamExecutionEnvironment(
            StreamExecutionEnvironment.createLocalEnvironment(2, settings))
        .run();
    System.exit(0);
  }
}

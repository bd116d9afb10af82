package dev.screed.integration;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtendWith;

/** The contract's core on Spark, and Spark's jar, through each catalog and on each store. */
@ExtendWith(OnSpark.class)
class SparkContractTest extends ContractTest {
  @Override
  Jar.Run launch(Map<String, String> environment, String... flags) throws Exception {
    return Jar.finish(
        Spark.submit(environment, List.of("--master", "local[2]"), Spark.JAR, List.of(flags)));
  }
}

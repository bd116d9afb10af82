package dev.screed.runners.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.table.Refusal;
import org.apache.spark.SparkConf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SparkSettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1  | master=local
          6  | master=local[6,2]
          16 | master=spark://m:7077 cores.max=16 executor.cores=4
          8  | master=spark://m:7077 cores.max=16 task.cpus=2
          5  | master=spark://m:7077 cores.max=16 default.parallelism=5
          12 | master=yarn executor.instances=3 executor.cores=4
          40 | master=yarn dynamicAllocation.enabled=true dynamicAllocation.maxExecutors=10 executor.instances=3 executor.cores=4
          """)
  void shufflesHaveATaskForEachSlot(int slots, String settings) {
    assertThat(submit(settings).getInt("spark.default.parallelism", 0)).isEqualTo(slots);
  }

  @ParameterizedTest
  @CsvSource({
    "master=spark://m:7077 executor.cores=4, --total-executor-cores",
    "master=yarn, spark.executor.instances",
    "master=yarn dynamicAllocation.enabled=true, spark.dynamicAllocation.maxExecutors"
  })
  void clusterOfUnknownSizeIsRefused(String settings, String wayOut) {
    assertThatThrownBy(() -> submit(settings))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("Set " + wayOut);
  }

  private static SparkConf submit(String settings) {
    SparkConf conf = new SparkConf(false);
    for (String setting : settings.split(" ")) {
      conf.set("spark." + setting.split("=")[0], setting.split("=")[1]);
    }
    return SparkSettings.submitted(conf);
  }
}

package dev.screed.runners;

import org.apache.flink.api.common.restartstrategy.RestartStrategies;
import org.apache.flink.api.java.ExecutionEnvironment;
import org.apache.flink.configuration.Configuration;

/**
 * Hands Beam an environment that is made here. Beam's batch translation sends a cluster no retry
 * settings, whether they come from its options or from Flink's configuration.
 */
@SuppressWarnings("deprecation") // Beam's runner translates batch jobs to this API.
final class FlinkContext extends ExecutionEnvironment {
  private FlinkContext() {}

  /** The next caller that asks for the context's environment gets this one. */
  static void offer(ExecutionEnvironment environment, Configuration retries) {
    RestartStrategies.fromConfiguration(retries).ifPresent(environment::setRestartStrategy);
    initializeContextEnvironment(
        () -> {
          resetContextEnvironment();
          return environment;
        });
  }
}

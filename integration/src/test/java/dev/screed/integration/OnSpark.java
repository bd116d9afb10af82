package dev.screed.integration;

import dev.screed.runners.RunnerSetup;
import dev.screed.testing.Runs;
import dev.screed.transforms.Compact;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Has {@link Runs} use a Spark in this JVM. */
public final class OnSpark implements BeforeEachCallback, AfterEachCallback {
  private Function<Compact, Pipeline> usual;

  @Override
  public void beforeEach(ExtensionContext test) throws Exception {
    Path scratch = Servers.folder("spark");
    usual = Runs.runner;
    Runs.runner =
        compact -> {
          PipelineOptions options =
              PipelineOptionsFactory.fromArgs("--runner=spark", "--sparkMaster=local[2]").create();
          RunnerSetup runner = Uncheck.get(() -> RunnerSetup.prepare(options, scratch));
          Pipeline pipeline = Pipeline.create(options);
          pipeline.apply(compact.withPlacement(runner.placement()));
          return pipeline;
        };
  }

  @Override
  public void afterEach(ExtensionContext test) {
    Runs.runner = usual;
  }
}

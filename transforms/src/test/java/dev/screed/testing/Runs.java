package dev.screed.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.ReportJson;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.transforms.Compact;
import dev.screed.transforms.steps.RunnerTraits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.function.Function;
import org.apache.beam.sdk.Pipeline;

/** Runs {@link Compact} on the direct runner, with all of that runner's checks on. */
public final class Runs {
  /** Makes a pipeline of the transform. The tests of another runner put theirs here. */
  public static volatile Function<Compact, Pipeline> runner = Runs::onDirectRunner;

  private Runs() {}

  private static Pipeline onDirectRunner(Compact compact) {
    Pipeline pipeline = Pipeline.create();
    pipeline.getOptions().as(RunnerTraits.class).setScreedRepeatsWork(false);
    pipeline.apply(compact);
    return pipeline;
  }

  public static Report run(Compact compact) {
    try {
      java.nio.file.Path report = Files.createTempFile("screed-report-", ".json");
      try {
        runner.apply(compact.withReport(report.toString())).run().waitUntilFinish();
        return ReportJson.read(Files.readAllBytes(report));
      } finally {
        Files.delete(report);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs, and fails with the report's own errors unless it ends as expected. */
  public static Report expect(Status status, Compact compact) {
    Report report = run(compact);
    assertThat(report.status()).as("%s %s", report.tables(), report.groups()).isEqualTo(status);
    return report;
  }

  /** The cause for which the run's only table was refused. */
  public static String refusal(Compact compact) {
    return expect(Status.REFUSED, compact).tables().get(0).error();
  }
}

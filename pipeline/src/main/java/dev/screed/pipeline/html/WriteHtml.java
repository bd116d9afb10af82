package dev.screed.pipeline.html;

import dev.screed.engine.RunReport;
import dev.screed.error.Failure;
import dev.screed.io.Stores;
import dev.screed.pipeline.cli.Flags;
import dev.screed.pipeline.console.HumanText;
import dev.screed.pipeline.console.ReportRemarks;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Refusal;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;

/** Writes the HTML report inside the job, so that it appears even if no launcher waits. */
public final class WriteHtml extends DoFn<Report, Void> {
  private static final long serialVersionUID = 1L;

  private final String location;
  private final boolean jobFailure;

  private WriteHtml(String location, boolean jobFailure) {
    this.jobFailure = jobFailure;
    this.location = location;
  }

  /**
   * Writes a page that says "running", and so finds a bad place now and not after the commit.
   *
   * @param jobFailure takes the place of {@code Compact.withJobFailure}, which would end the job
   *     before this step
   */
  public static ParDo.SingleOutput<Report, Void> start(String location, boolean jobFailure) {
    try {
      Report running = RunReport.empty("", Status.RUNNING, Instant.now().toString(), List.of());
      Stores.overwrite(location, HtmlReport.render(running));
    } catch (IOException e) {
      throw new Refusal(
          "Cannot write the HTML report %s: %s Give %s another place."
              .formatted(location, HumanText.sentence(Failure.describe(e)), Flags.HTML_REPORT),
          e);
    }
    return to(location, jobFailure);
  }

  /** As {@link #start}, but leaves the page that is there until the run has ended. */
  public static ParDo.SingleOutput<Report, Void> to(String location, boolean jobFailure) {
    return ParDo.of(new WriteHtml(location, jobFailure));
  }

  @ProcessElement
  public void process(@Element Report report) {
    try {
      Stores.overwrite(location, HtmlReport.render(report));
    } catch (IOException e) {
      String cause = HumanText.sentence(Failure.describe(e));
      throw new Failure(
          "Cannot write the HTML report %s: %s The run itself is over. %s"
              .formatted(location, cause, ReportRemarks.verdict(report)),
          e);
    }
    if (jobFailure && (report.status() == Status.FAILED || report.status() == Status.REFUSED)) {
      throw new Failure(ReportRemarks.verdict(report) + " " + location + " gives the causes.");
    }
  }
}

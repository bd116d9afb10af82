package dev.screed.pipeline.console;

import static dev.screed.pipeline.console.HumanText.count;
import static dev.screed.pipeline.console.Terminal.Style.FAINT;
import static dev.screed.pipeline.console.Terminal.Style.STRONG;

import dev.screed.pipeline.outcome.Standing;
import dev.screed.report.Report;
import dev.screed.report.Status;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Chooses how much of a report is printed, and in which form.
 *
 * @param manyTables whether the run was given a pattern, or more than one table
 */
public record RunPrinter(
    Terminal out, Terminal err, boolean manyTables, boolean verbose, boolean quiet) {

  /** Something that is no problem. */
  public void say(String text) {
    if (!quiet) {
      out.line(text);
    }
  }

  /** For a job whose report the launcher cannot read. */
  public void endedAs(Status status) {
    String text = "The run ended as " + status.label() + ". Use --report for the details.";
    if (quiet && status.exitCode() != 0) {
      err.error(text);
    }
    say(text);
  }

  public void print(Report report) {
    if (quiet || report.status() == Status.REFUSED) {
      problems(report);
    } else if (report.health()) {
      new HealthTable(report, out, verbose || !out.isInteractive()).print();
      problems(report);
      total(report);
    } else if (!manyTables) {
      new ReportSummary(report, out, err, verbose).print();
    } else if (verbose) {
      new ReportSummary(report, out, err, true).print();
      out.line(STRONG.of(TableTally.of(report)));
    } else {
      new TableLines(report, out).print();
      problems(report);
      total(report);
    }
  }

  /** One round of a repeated run. */
  public void printRound(long number, Instant start, Report report) {
    String heading = start.truncatedTo(ChronoUnit.SECONDS) + " round " + number;
    if (Standing.of(report) == Standing.HEALTHY && !report.health()) {
      say(heading + ": nothing to do in " + count(report.tables().size(), "table"));
      problems(report);
    } else {
      say(heading);
      print(report);
    }
  }

  private void total(Report report) {
    out.line(STRONG.of(TableTally.of(report)));
    out.line(
        ReportSummary.style(report.status()).of(ReportRemarks.verdict(report)),
        FAINT.of(ReportSummary.timeTaken(report)));
  }

  private void problems(Report report) {
    (verbose ? report.warnings() : FoldedWarnings.of(report)).forEach(err::warning);
    ReportRemarks.errors(report).forEach(err::error);
  }
}

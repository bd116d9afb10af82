package dev.screed.model;

import dev.screed.report.Report;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What selection saw in some groups of one table.
 *
 * @param skipped the number of groups left alone, by reason
 * @param error why some group could not be judged
 * @param warning what some group showed of harm to the table
 */
public record SelectionSurvey(
    Report.Files files,
    Map<String, Long> skipped,
    Work work,
    @Nullable String error,
    @Nullable String warning) {
  /** The files that were chosen, and the estimated time of their rewrite. */
  public record Work(long files, long bytes, long micros) {
    public static final Work NONE = new Work(0, 0, 0);

    Work plus(Work more) {
      return new Work(files + more.files, bytes + more.bytes, micros + more.micros);
    }

    /** What is left once these have been rewritten. */
    public Work without(Report.Files done) {
      long left = Math.max(0, bytes - done.bytes());
      return new Work(
          Math.max(0, files - done.files()),
          left,
          Math.round((double) micros * (double) left / (double) Math.max(1, bytes)));
    }
  }

  public static SelectionSurvey sum(Iterable<SelectionSurvey> surveys) {
    Report.Files files = FileCounts.NONE;
    Map<String, Long> skipped = new TreeMap<>();
    Work work = Work.NONE;
    String error = null;
    String warning = null;
    for (SelectionSurvey survey : surveys) {
      files = FileCounts.plus(files, survey.files);
      survey.skipped.forEach((reason, groups) -> skipped.merge(reason, groups, Long::sum));
      work = work.plus(survey.work);
      error = error == null ? survey.error : error;
      warning = warning == null ? survey.warning : warning;
    }
    return new SelectionSurvey(files, skipped, work, error, warning);
  }
}

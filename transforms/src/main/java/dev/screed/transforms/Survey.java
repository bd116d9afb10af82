package dev.screed.transforms;

import dev.screed.report.Report;
import dev.screed.table.LiveFile;
import dev.screed.table.Selection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What selection saw in some groups of one table.
 *
 * @param skipped the number of groups left alone, by reason
 * @param error why some group could not be judged
 */
record Survey(Report.Files files, Map<String, Long> skipped, @Nullable String error) {

  static Survey of(List<LiveFile> files, Selection selection) {
    return new Survey(
        count(files),
        selection.tasks().isEmpty() ? Map.of(selection.reason().label(), 1L) : Map.of(),
        null);
  }

  static Report.Files count(List<LiveFile> files) {
    return Report.Files.of(files, LiveFile::format, LiveFile::bytes);
  }

  static Survey sum(Iterable<Survey> surveys) {
    Report.Files files = Report.Files.NONE;
    Map<String, Long> skipped = new TreeMap<>();
    String error = null;
    for (Survey survey : surveys) {
      files = files.plus(survey.files);
      survey.skipped.forEach((reason, groups) -> skipped.merge(reason, groups, Long::sum));
      error = error == null ? survey.error : error;
    }
    return new Survey(files, skipped, error);
  }
}

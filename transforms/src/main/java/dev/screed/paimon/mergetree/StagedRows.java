package dev.screed.paimon.mergetree;

import dev.screed.paimon.table.PaimonTableView;
import java.util.List;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.io.DataFileMeta;

/**
 * A bucket's postponed rows as files of level 0, with one row for each key.
 *
 * @param changelog all the rows, if the table's changelog is its input
 * @param rowsDropped those that were ignored, replaced, or folded into another
 */
public record StagedRows(List<DataFileMeta> files, List<DataFileMeta> changelog, long rowsDropped) {
  public static final StagedRows NONE = new StagedRows(List.of(), List.of(), 0);

  /** They are written as the top level is, since they may move there as they are. */
  public static LevelOptions optionsOf(PaimonTableView view) {
    return LevelOptions.ofData(view.options(), view.options().numLevels() - 1);
  }

  /** A table may have been told to ignore deletes since its writers postponed some. */
  public static boolean leaveOutRetractions(PaimonTableView view) {
    return view.options().ignoreDelete();
  }

  public static boolean haveAChangelog(PaimonTableView view) {
    return view.options().changelogProducer() == CoreOptions.ChangelogProducer.INPUT;
  }
}

package dev.screed.columnar.parquet;

import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.ColumnLevels;
import dev.screed.columnar.vector.ColumnValues;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** What a page's index entries say of it. {@code sizes} is null where they do not say. */
public record PageSummary(int rows, Statistics<?> statistics, @Nullable SizeStatistics sizes) {
  /**
   * Summarizes a whole page.
   *
   * @param values the number of entries that are not null
   * @param distinct holds each of the page's values at least once, and each NaN as often as it
   *     occurs
   * @param plainBytes the plain size of all of the page's values
   */
  public static PageSummary of(
      PrimitiveType type, ColumnLevels levels, int values, ColumnValues distinct, long plainBytes) {
    Statistics<?> statistics = Statistics.createStats(type);
    distinct.addTo(statistics);
    statistics.incrementNumNulls(levels.size() - values);
    boolean variable = type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY;
    SizeStatistics sizes =
        new SizeStatistics(
            type,
            variable ? plainBytes - (long) values * Integer.BYTES : 0,
            histogram(levels.repetitions(), levels.size(), repetitionBins(levels.maxRepetition())),
            histogram(levels.definitions(), levels.size(), definitionBins(levels.maxDefinition())));
    return new PageSummary(levels.rowsIn(0, levels.size()), statistics, sizes);
  }

  /** Summarizes a whole page that was decoded to values, and not to ids. */
  public static PageSummary of(PrimitiveType type, ColumnBatch page) {
    return of(type, page.levels(), page.values().size(), page.values(), page.values().plainBytes());
  }

  /** For the same page in a column of another name, which parquet-java tells apart in its sizes. */
  public PageSummary forColumn(PrimitiveType type) {
    if (sizes == null || sizes.getType().equals(type)) {
      return this;
    }
    long bytes = sizes.getUnencodedByteArrayDataBytes().orElse(0L);
    return new PageSummary(
        rows,
        statistics,
        new SizeStatistics(
            type, bytes, sizes.getRepetitionLevelHistogram(), sizes.getDefinitionLevelHistogram()));
  }

  public static int repetitionBins(int maxRepetition) {
    return maxRepetition > 0 ? maxRepetition + 1 : 0;
  }

  /** With two levels the null count says it all, and the format leaves the histogram out. */
  public static int definitionBins(int maxDefinition) {
    return maxDefinition > 1 ? maxDefinition + 1 : 0;
  }

  private static List<Long> histogram(int[] levels, int count, int bins) {
    List<Long> histogram = new ArrayList<>();
    for (int level = 0; level < bins; level++) {
      histogram.add((long) ColumnLevels.count(levels, 0, count, level));
    }
    return histogram;
  }
}

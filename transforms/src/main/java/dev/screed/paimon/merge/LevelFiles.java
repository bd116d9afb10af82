package dev.screed.paimon.merge;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.merge.UndefinedOrder;
import dev.screed.columnar.parquet.write.ParquetFiles;
import dev.screed.columnar.parquet.write.WrittenParquetFile;
import dev.screed.columnar.rows.KeyColumns;
import dev.screed.io.OutputDestination;
import dev.screed.model.NewFile;
import dev.screed.paimon.format.ColumnStatistics;
import dev.screed.paimon.merge.engine.MergeSchema;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.table.DataFormat;
import java.util.Arrays;
import java.util.List;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.format.SimpleColStats;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataFilePathFactory;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.stats.SimpleStatsConverter;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.Pair;
import org.jspecify.annotations.Nullable;

/** Names the Parquet files of a merge, and describes them as Paimon's writer does. */
final class LevelFiles implements ParquetFiles {
  /** What the files hold. */
  enum Content {
    DATA,
    CHANGELOG
  }

  private final MergeJob job;
  private final MergeSchema schema;
  private final CoreOptions options;
  private final int level;
  private final Content content;
  private final DataFilePathFactory paths;

  // Of the file that is being written.
  private @Nullable BinaryRow firstKey;
  private @Nullable BinaryRow lastKey;
  private long retractions;

  /** {@code options} are those of the level. */
  LevelFiles(MergeJob job, MergeSchema schema, CoreOptions options, int level, Content content) {
    this.job = job;
    this.schema = schema;
    this.options = options;
    this.level = level;
    this.content = content;
    this.paths = job.bucket().paths(job.view().tableIn(DataFormat.PARQUET.label()));
  }

  /** Tell it of the first and the last key of all rows, before the output advances by them. */
  void noteFirst(KeyColumns keys, int row) {
    BinaryRow key = schema.key(keys, row);
    int order = lastKey == null ? 1 : job.view().keyOrder().compare(key, lastKey);
    // Files are put in sections by the keys that the table records, which may be wrong.
    if (order < 0 || (order == 0 && content == Content.DATA)) {
      throw new UndefinedOrder("a file's keys are out of order");
    }
    firstKey = firstKey == null ? key : firstKey;
  }

  void noteLast(KeyColumns keys, int row) {
    lastKey = schema.key(keys, row);
  }

  void countRetractions(int rows) {
    retractions += rows;
  }

  @Override
  public OutputDestination newDestination() {
    return job.created()
        .destination(content == Content.DATA ? paths.newPath() : paths.newChangelogPath());
  }

  @Override
  public NewFile describe(WrittenParquetFile file) {
    RowType keyType = job.view().keyType();
    RowType valueType = job.view().valueType();
    List<String> keys = job.view().table().schema().trimmedPrimaryKeys();
    ColumnStatistics columns = new ColumnStatistics(file);
    boolean thin = options.dataFileThinMode();
    SimpleColStats[] all =
        columns.recorded(schema.fileType(), options, thin ? keyType.getFieldNames() : List.of());
    SimpleColStats[] ofValues =
        Arrays.copyOfRange(all, all.length - valueType.getFieldCount(), all.length);
    SimpleColStats[] ofKeys = new SimpleColStats[keys.size()];
    Arrays.setAll(ofKeys, i -> thin ? ofValues[valueType.getFieldIndex(keys.get(i))] : all[i]);
    Pair<List<String>, SimpleStats> values =
        new SimpleStatsConverter(valueType, options.statsDenseStore()).toBinary(ofValues);
    SimpleColStats sequences = columns.of(SpecialFields.SEQUENCE_NUMBER);
    DataFileMeta meta =
        DataFileMeta.create(
            new Path(file.location()).getName(),
            file.bytes(),
            file.rows(),
            requireNonNull(firstKey),
            requireNonNull(lastKey),
            new SimpleStatsConverter(keyType).toBinaryAllMode(ofKeys),
            values.getRight(),
            (Long) requireNonNull(sequences.min()),
            (Long) requireNonNull(sequences.max()),
            job.view().table().schema().id(),
            level,
            List.of(),
            retractions,
            null,
            content == Content.DATA ? FileSource.COMPACT : FileSource.APPEND,
            values.getLeft(),
            paths.isExternalPath() ? file.location() : null,
            null,
            null);
    firstKey = null;
    retractions = 0;
    return PaimonFileHandle.describe(meta, paths);
  }
}

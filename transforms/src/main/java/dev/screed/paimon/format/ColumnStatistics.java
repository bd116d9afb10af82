package dev.screed.paimon.format;

import dev.screed.columnar.parquet.write.WrittenParquetFile;
import dev.screed.columnar.schema.StoredColumn;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.format.SimpleColStats;
import org.apache.paimon.statistics.SimpleColStatsCollector;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.StatsCollectorFactories;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** The statistics of a file from the fast paths, as Paimon's values. */
public final class ColumnStatistics {

  private final Map<String, WrittenParquetFile.Column> topLevel = new HashMap<>();

  public ColumnStatistics(WrittenParquetFile file) {
    List<ColumnDescriptor> leaves = file.footer().getFileMetaData().getSchema().getColumns();
    for (int i = 0; i < leaves.size(); i++) {
      String[] path = leaves.get(i).getPath();
      if (path.length == 1) {
        topLevel.put(path[0], file.columns().get(i));
      }
    }
  }

  /** As much of each field's statistics as the options ask for. */
  public SimpleColStats[] recorded(RowType type, CoreOptions options) {
    return recorded(type, options, List.of());
  }

  /** {@code keyCopies} names the key columns' copies where a file goes without them. */
  public SimpleColStats[] recorded(RowType type, CoreOptions options, List<String> keyCopies) {
    SimpleColStatsCollector.Factory[] modes =
        StatsCollectorFactories.createStatsFactories(
            options.statsMode(), options, type.getFieldNames(), keyCopies);
    SimpleColStats[] fields = new SimpleColStats[modes.length];
    Arrays.setAll(fields, i -> modes[i].create().convert(of(type.getFields().get(i))));
    return fields;
  }

  /** Paimon records nothing of a nested column. */
  public SimpleColStats of(DataField field) {
    WrittenParquetFile.Column column = topLevel.get(field.name());
    if (column == null) {
      return SimpleColStats.NONE;
    }
    Statistics<?> statistics = column.statistics();
    long nulls = statistics.getNumNulls();
    // Paimon's filters take NaN for the largest number, and Parquet's bounds leave it out.
    boolean hasNan = statistics.isNanCountSet() && statistics.getNanCount() > 0;
    Object nan = field.type().is(DataTypeRoot.FLOAT) ? (Object) Float.NaN : (Object) Double.NaN;
    if (hasNan && statistics.getNanCount() + nulls == column.values()) {
      return new SimpleColStats(nan, nan, nulls);
    }
    if (!statistics.hasNonNullValue()) {
      return new SimpleColStats(null, null, nulls);
    }
    Object most = hasNan ? nan : value(field.type(), statistics.genericGetMax());
    return new SimpleColStats(value(field.type(), statistics.genericGetMin()), most, nulls);
  }

  private static @Nullable Object value(DataType type, Object stored) {
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> BinaryString.fromBytes(((Binary) stored).getBytes());
      case BINARY, VARBINARY -> ((Binary) stored).getBytes();
      case TINYINT -> ((Integer) stored).byteValue();
      case SMALLINT -> ((Integer) stored).shortValue();
      case DECIMAL -> decimal((DecimalType) type, stored);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timestamp(DataTypeChecks.getPrecision(type), stored);
      default -> stored;
    };
  }

  private static Decimal decimal(DecimalType type, Object stored) {
    BigInteger unscaled =
        stored instanceof Binary bytes
            ? new BigInteger(bytes.getBytes())
            : BigInteger.valueOf(((Number) stored).longValue());
    return Decimal.fromBigDecimal(
        new BigDecimal(unscaled, type.getScale()), type.getPrecision(), type.getScale());
  }

  /** Finer ones are INT96, which has no order. */
  private static @Nullable Timestamp timestamp(int precision, Object stored) {
    if (precision > StoredColumn.MICROS) {
      return null;
    }
    return precision > StoredColumn.MILLIS
        ? Timestamp.fromMicros((Long) stored)
        : Timestamp.fromEpochMillis((Long) stored);
  }
}

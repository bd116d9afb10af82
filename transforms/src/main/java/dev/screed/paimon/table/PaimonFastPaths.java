package dev.screed.paimon.table;

import dev.screed.table.DataFormat;
import java.util.Optional;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeRoot;

/** Says why a table's options or columns leave all its files to Paimon's own reader and writer. */
final class PaimonFastPaths {
  private static final int MICROS = 6;

  private PaimonFastPaths() {}

  static Optional<String> objection(FileStoreTable table, DataFormat output) {
    CoreOptions options = table.coreOptions();
    if (output != DataFormat.PARQUET) {
      return Optional.of("the output format is " + output.label());
    } else if (!options.indexColumnsOptions().isEmpty()) {
      return Optional.of("the table has file indexes");
    }
    for (DataField field : table.rowType().getFields()) {
      if (!FieldTypes.allParts(field.type(), PaimonFastPaths::isPlain)) {
        return Optional.of("the column %s is of the type %s".formatted(field.name(), field.type()));
      }
    }
    return PaimonParquetLayout.understands(options)
        .objection()
        .or(() -> table.primaryKeys().isEmpty() ? Optional.empty() : toMerging(table, options));
  }

  private static Optional<String> toMerging(FileStoreTable table, CoreOptions options) {
    if (options.lookupRemoteFileEnabled()) {
      return Optional.of("the table sets lookup.remote-file.enabled");
    } else if (options.toMap().keySet().stream().anyMatch(key -> key.contains("#_KEY_"))) {
      // The copy of a key's column is given the very pages of that column.
      return Optional.of("the table sets a Parquet option for a _KEY_ column");
    }
    return table.schema().trimmedPrimaryKeysFields().stream()
        .filter(field -> !sortsAsStored(field.type()))
        .findFirst()
        .map(field -> "the key %s is of the type %s".formatted(field.name(), field.type()));
  }

  /**
   * Paimon has an order of its own for NaN and -0, and the finest timestamps do not sort as stored.
   */
  private static boolean sortsAsStored(DataType type) {
    if (type.isNullable()) {
      return false;
    }
    return switch (type.getTypeRoot()) {
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL -> true;
      case CHAR, VARCHAR, BINARY, VARBINARY, DATE, TIME_WITHOUT_TIME_ZONE -> true;
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          DataTypeChecks.getPrecision(type) <= MICROS;
      default -> false;
    };
  }

  /** Whether every Parquet file of Paimon's lays the type out alike. A variant may be shredded. */
  private static boolean isPlain(DataTypeRoot type) {
    return switch (type) {
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE, DECIMAL -> true;
      case CHAR, VARCHAR, BINARY, VARBINARY, DATE, TIME_WITHOUT_TIME_ZONE -> true;
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> true;
      case ARRAY, MAP, MULTISET, ROW -> true;
      default -> false;
    };
  }
}

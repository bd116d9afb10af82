package dev.screed.iceberg.table;

import dev.screed.table.DataFormat;
import java.util.Map;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * What every worker must see the same of a table, whatever has been committed since.
 *
 * @param schemaJson from the same load as the snapshot; an older one would drop columns
 * @param properties the table's, with this run's overrides
 */
public record IcebergPin(
    @Nullable String uuid,
    String location,
    String branch,
    @Nullable Long snapshotId,
    long sequenceNumber,
    String schemaJson,
    boolean rowLineage,
    DataFormat outputFormat,
    Map<String, String> properties,
    IcebergRowOrder.@Nullable Pinned order) {

  public static @Nullable String uuidOf(Table table) {
    return ((HasTableOperations) table).operations().current().uuid();
  }
}

package dev.screed.iceberg.table;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.orc.OrcZstd;
import dev.screed.columnar.orc.copy.OrcLayout;
import dev.screed.columnar.orc.copy.Unspliceable;
import dev.screed.memory.MemoryBudget;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.orc.ORCSchemaUtil;
import org.apache.iceberg.orc.OrcMetrics;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.orc.OrcConf;

/** What Iceberg's own ORC writer makes of a table's properties. */
public final class IcebergOrcLayout {
  private static final String STRIPE_SIZE = OrcConf.STRIPE_SIZE.getAttribute();

  private static final Set<String> HONOURED =
      Set.of(
          TableProperties.ORC_COMPRESSION,
          OrcConf.COMPRESS.getAttribute(),
          TableProperties.ORC_STRIPE_SIZE_BYTES,
          STRIPE_SIZE,
          TableProperties.ORC_WRITE_BATCH_SIZE);

  /** ORC keeps no bounds for these. */
  private static final Set<TypeID> BYTES = Set.of(TypeID.BINARY, TypeID.FIXED, TypeID.UUID);

  private IcebergOrcLayout() {}

  /**
   * Empty if the rows inherit their lineage, if any other of ORC's settings is given, or if {@link
   * #checkPartition} could not pass.
   */
  public static Optional<OrcLayout> of(
      IcebergTableView view, IcebergPartition partition, MemoryBudget memory) {
    Map<String, String> properties = view.state().properties();
    if (view.whyNoFastPaths().isPresent()
        || view.state().rowLineage()
        || identities(view, partition).keySet().stream()
            .anyMatch(column -> BYTES.contains(column.type().typeId()))
        || properties.keySet().stream()
            .anyMatch(key -> key.matches("(write\\.)?orc\\..*") && !HONOURED.contains(key))) {
      return Optional.empty();
    }
    long stripeBytes =
        PropertyUtil.propertyAsLong(
            properties,
            TableProperties.ORC_STRIPE_SIZE_BYTES,
            PropertyUtil.propertyAsLong(
                properties, STRIPE_SIZE, TableProperties.ORC_STRIPE_SIZE_BYTES_DEFAULT));
    return Optional.of(
        new OrcLayout(
            ORCSchemaUtil.convert(view.schema()),
            OrcLayout.codecNamed(requireNonNull(properties.get(TableProperties.ORC_COMPRESSION))),
            OrcZstd.LEVEL,
            memory.rowGroupBytes(stripeBytes),
            TimeZone.getTimeZone(ZoneOffset.UTC),
            /* proleptic= */ false,
            Map.of()));
  }

  /**
   * Readers take an identity partition's value for its column, whatever the file holds there. The
   * metrics of any other value would hide the file from a filter.
   */
  public static void checkPartition(
      IcebergTableView view, IcebergPartition partition, InputFile spliced) {
    Map<NestedField, Optional<Object>> identities = identities(view, partition);
    if (identities.isEmpty()) {
      return;
    }
    Map<String, String> full = Map.of(TableProperties.DEFAULT_WRITE_METRICS_MODE, "full");
    Metrics stored =
        OrcMetrics.fromInputFile(
            spliced, MetricsConfig.from(full, view.schema(), SortOrder.unsorted()));
    identities.forEach(
        (column, value) -> {
          int id = column.fieldId();
          ByteBuffer bound = Conversions.toByteBuffer(column.type(), value.orElse(null));
          Long nulls = bound == null ? stored.recordCount() : Long.valueOf(0);
          Unspliceable.unless(
              nulls.equals(stored.nullValueCounts().get(id))
                  && Objects.equals(bound, stored.lowerBounds().get(id))
                  && Objects.equals(bound, stored.upperBounds().get(id)),
              "a column has other values than its partition");
        });
  }

  private static Map<NestedField, Optional<Object>> identities(
      IcebergTableView view, IcebergPartition partition) {
    return partition.identityValues(partition.spec(view.table()), view.schema());
  }
}

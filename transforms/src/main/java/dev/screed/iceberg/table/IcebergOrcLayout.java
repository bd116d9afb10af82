package dev.screed.iceberg.table;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.orc.OrcZstd;
import dev.screed.columnar.orc.copy.OrcLayout;
import dev.screed.memory.MemoryBudget;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.orc.ORCSchemaUtil;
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

  private IcebergOrcLayout() {}

  /** Empty if the rows inherit their lineage, or if any other of ORC's settings is given. */
  public static Optional<OrcLayout> of(IcebergTableView view, MemoryBudget memory) {
    Map<String, String> properties = view.state().properties();
    if (view.whyNoFastPaths().isPresent()
        || view.state().rowLineage()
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
}

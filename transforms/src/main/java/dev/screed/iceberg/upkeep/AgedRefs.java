package dev.screed.iceberg.upkeep;

import static java.util.Objects.requireNonNullElse;

import dev.screed.spi.UpkeepResult;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;

/** Drops the tags and branches whose snapshot is older than their {@code max-ref-age-ms}. */
record AgedRefs(UpkeepTable table) {
  UpkeepResult remove() {
    if (due(table.operations().refresh()).isEmpty()) {
      return UpkeepResult.NOTHING;
    }
    return table
        .whyFilesStay("No tags or branches were dropped")
        .map(UpkeepResult::skipped)
        .orElseGet(() -> UpkeepResult.NOTHING.naming(table.onNewest(this::drop)));
  }

  private List<String> drop(TableMetadata base) {
    List<String> due = due(base);
    if (!due.isEmpty()) {
      TableMetadata.Builder after = TableMetadata.buildFrom(base);
      due.forEach(after::removeRef);
      table.operations().commit(base, after.build());
    }
    return due;
  }

  /** Never the main branch, nor the one that the run was told to work on. */
  private List<String> due(TableMetadata metadata) {
    String key = TableProperties.MAX_REF_AGE_MS;
    long usual =
        PropertyUtil.propertyAsLong(
            table.settings().tableOptions(),
            key,
            metadata.propertyAsLong(key, TableProperties.MAX_REF_AGE_MS_DEFAULT));
    long now = table.settings().startedAt().toEpochMilli();
    List<String> due = new ArrayList<>();
    metadata
        .refs()
        .forEach(
            (name, ref) -> {
              long age = now - metadata.snapshot(ref.snapshotId()).timestampMillis();
              if (age > requireNonNullElse(ref.maxRefAgeMs(), usual)) {
                due.add(name);
              }
            });
    due.removeAll(List.of(SnapshotRef.MAIN_BRANCH, table.view().state().branch()));
    return due;
  }
}

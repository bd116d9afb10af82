package dev.screed.spi;

import static java.util.Objects.requireNonNullElse;

import dev.screed.config.ByteSizes;
import dev.screed.config.CompactionPolicy;
import dev.screed.config.Labels;
import dev.screed.config.NearestName;
import dev.screed.config.RequestedOrder;
import dev.screed.config.Settings;
import dev.screed.error.Secrets;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The decisions that every table format makes when a table is opened. Each is logged with where it
 * came from. {@code properties} are the table's, with this run's overrides.
 */
public record TableAdmission(TableRef ref, Settings settings) {
  private static final Logger LOG = LoggerFactory.getLogger(TableAdmission.class);

  /** Whether the run may commit at the same time as another writer. */
  public boolean needsAtomicCommits() {
    return !settings.noOtherWriters() && settings.mayCommit();
  }

  public Refusal noBranch(String branch, Stream<String> existing) {
    List<String> branches = existing.sorted().toList();
    return new Refusal(
        "%s has no branch '%s'. Its branches are %s.%s"
            .formatted(ref.name(), branch, branches, NearestName.hint(branch, branches)));
  }

  /** {@code own} is the format that the table's writers take from {@code key}. */
  public DataFormat outputFormat(String own, Map<String, String> properties, String key) {
    DataFormat given = settings.outputFormat();
    DataFormat format = given == null ? Labels.find(DataFormat.class, own).orElse(null) : given;
    if (format == null) {
      throw new Refusal(
          "%s is written as '%s' (%s), which Screed cannot write. Set withOutputFormat() to parquet or orc."
              .formatted(ref.name(), own, key));
    }
    String origin = given == null ? origin(properties, List.of(key)) : "withOutputFormat()";
    log("output format", format.label(), origin);
    return format;
  }

  /** {@code ownTarget} is the size that the table's writers take from {@code key}. */
  public CompactionPolicy policy(long ownTarget, Map<String, String> properties, String key) {
    CompactionPolicy policy = CompactionPolicy.of(settings, properties, ownTarget);
    List<String> keys = List.of(CompactionPolicy.TARGET_SIZE, key);
    String origin =
        settings.targetFileSize() == null ? origin(properties, keys) : "withTargetFileSize()";
    log("target file size", ByteSizes.format(policy.sizes().target()), origin);
    return policy;
  }

  /** Of {@code keys}, an earlier one wins. */
  public void logCodec(String codec, Map<String, String> properties, List<String> keys) {
    String origin = settings.compression() == null ? origin(properties, keys) : "withCompression()";
    log("codec", codec, origin);
  }

  /** {@code columns} is empty where rows stay in the order in which they are read. */
  public void logOrder(List<?> columns) {
    RequestedOrder asked = settings.ordering();
    String origin = asked.kind() == RequestedOrder.Kind.DECLARED ? "the table" : asked.setting();
    log("sort order", columns.isEmpty() ? "none" : columns, origin);
  }

  public void logSnapshot(String kind, String branch, @Nullable String snapshotId) {
    String snapshot = requireNonNullElse(snapshotId, "none");
    LOG.info(
        "{}: {} table, branch {}, snapshot {}", Secrets.hide(ref.name()), kind, branch, snapshot);
  }

  private String origin(Map<String, String> properties, List<String> keys) {
    for (String key : keys) {
      if (!properties.getOrDefault(key, "").isEmpty()) {
        boolean overridden = settings.tableOptions().containsKey(key);
        return overridden ? "withTableOptions(" + key + ")" : "the table's " + key;
      }
    }
    return "the default";
  }

  private void log(String what, Object value, String origin) {
    LOG.info("{}: {} {}, from {}", Secrets.hide(ref.name()), what, value, origin);
  }
}

package dev.screed.paimon;

import dev.screed.table.Settings;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.CoreOptions;

/** What Paimon's compact job does for a write-only table beside compacting, and Screed does not. */
final class Housekeeping {
  private Housekeeping() {}

  /** A warning for each duty that the table is set up for. Other tables' writers see to these. */
  static List<String> leftUndone(CoreOptions options, Settings settings) {
    if (!options.writeOnly()) {
      return List.of();
    }
    List<String> warnings = new ArrayList<>();
    if (!settings.expireSnapshots()) {
      warnings.add(
          warning("expire snapshots (snapshot.time-retained)", "expire_snapshots")
              .replace("Schedule", "Add --expireSnapshots, or schedule"));
    }
    if (options.changelogLifecycleDecoupled()) {
      warnings.add(
          warning(
              "expire changelogs (changelog.time-retained, changelog.num-retained.*)",
              "expire_changelogs"));
    }
    if (options.partitionExpireTime() != null) {
      warnings.add(warning("expire partitions (partition.expiration-time)", "expire_partitions"));
    }
    if (options.tagCreationMode() != CoreOptions.TagCreationMode.NONE) {
      warnings.add(
          warning("create tags (tag.automatic-creation)", "trigger_tag_automatic_creation"));
    }
    if (options.tagDefaultTimeRetained() != null) {
      warnings.add(warning("expire tags (tag.default-time-retained)", "expire_tags"));
    }
    if (options.consumerExpireTime() != null) {
      warnings.add(warning("expire consumers (consumer.expiration-time)", "clear_consumers"));
    }
    return warnings;
  }

  private static String warning(String duty, String procedure) {
    return "The table is write-only, so its writers do not %s, and neither does this run. Schedule Paimon's %s procedure."
        .formatted(duty, procedure);
  }
}

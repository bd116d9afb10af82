package dev.screed.paimon.upkeep;

import dev.screed.config.Settings;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.CoreOptions;

/** What a write-only table's writers leave to others, and a run does only if it is asked to. */
public final class WriteOnlyHousekeeping {
  private WriteOnlyHousekeeping() {}

  /** A warning that names the duties that the table is set up for, if any stay undone. */
  public static List<String> leftUndone(CoreOptions options, Settings settings) {
    if (!options.writeOnly() || settings.maintain()) {
      return List.of();
    }
    List<String> duties = new ArrayList<>();
    if (!settings.expireSnapshots() && TagUpkeep.areDerived(options)) {
      duties.add("create tags");
    }
    if (options.tagDefaultTimeRetained() != null && options.tagTimeExpireEnabled()) {
      duties.add("expire tags");
    }
    if (options.partitionExpireTime() != null) {
      duties.add("expire partitions");
    }
    if (options.consumerExpireTime() != null) {
      duties.add("expire consumers");
    }
    if (!settings.expireSnapshots()) {
      duties.add("expire snapshots");
    }
    if (options.changelogLifecycleDecoupled()) {
      duties.add("expire changelogs");
    }
    return duties.isEmpty()
        ? List.of()
        : List.of(
            "The table is write-only, so its writers do not %s, and neither does this run. Add withMaintain(true)."
                .formatted(String.join(" or ", duties)));
  }
}

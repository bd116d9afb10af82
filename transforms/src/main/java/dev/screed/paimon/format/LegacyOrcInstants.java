package dev.screed.paimon.format;

import dev.screed.error.Failure;
import java.time.ZoneId;
import java.util.TimeZone;
import org.apache.paimon.format.OrcOptions;
import org.apache.paimon.options.Options;

/**
 * By default Paimon shifts a TIMESTAMP_LTZ by the JVM's zone when it writes ORC, and back when it
 * reads it. So a conversion to or from ORC keeps such values only in the zone of the table's jobs.
 */
public final class LegacyOrcInstants {
  public static final String ZONE_KEY = "screed.orc-time-zone";

  private LegacyOrcInstants() {}

  static boolean areUsed(Options options) {
    return options.get(OrcOptions.ORC_TIMESTAMP_LTZ_LEGACY_TYPE);
  }

  /** Whether the user has named the zone of the table's jobs, and it is this JVM's. */
  static boolean zoneIsConfirmed(Options options) {
    String zone = options.get(ZONE_KEY);
    return zone != null && ZoneId.of(zone).getRules().equals(ZoneId.systemDefault().getRules());
  }

  static Failure unconfirmedZone(String location) {
    return new Failure(
        "%s has a TIMESTAMP_LTZ column, which a conversion to or from ORC shifts unless it runs in the time zone of the table's other jobs. This JVM's is %s. Name theirs in both -Duser.timezone=ZONE and withTableOptions(%s=ZONE)."
            .formatted(location, TimeZone.getDefault().getID(), ZONE_KEY));
  }
}

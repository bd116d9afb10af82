package dev.screed.benchmarks;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Runs contenders over the same groups in turn, so that the machine's drift hits them all alike.
 */
final class Contest {
  /** The groups that each contender first does unmeasured, for the compiler's sake. */
  private static final int WARM_UP_GROUPS = 4;

  /** Rewrites the group at an index, and returns the bytes written. */
  interface Contender {
    long rewrite(int group) throws Exception;
  }

  private final Map<String, Contender> contenders = new LinkedHashMap<>();

  /** The first to be added is the baseline for the ratios. */
  Contest add(String name, Contender contender) {
    contenders.put(name, contender);
    return this;
  }

  void run(int groups) throws Exception {
    Map<String, Measurement> totals = new LinkedHashMap<>();
    for (int round = -Math.min(WARM_UP_GROUPS, groups); round < groups; round++) {
      int group = round < 0 ? -round - 1 : round;
      for (Map.Entry<String, Contender> contender : contenders.entrySet()) {
        Measurement measurement = Measurement.of(() -> contender.getValue().rewrite(group));
        if (round >= 0) {
          totals.merge(contender.getKey(), measurement, Measurement::plus);
        }
      }
    }
    Measurement baseline = totals.values().iterator().next();
    totals.forEach((name, total) -> total.print(name, baseline));
  }
}

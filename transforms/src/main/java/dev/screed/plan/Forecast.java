package dev.screed.plan;

import dev.screed.table.Distribution;

/** The estimated time of the busiest shard, and of the average one, under some distribution. */
public record Forecast(Distribution distribution, long busiestMicros, long meanMicros) {}

package dev.screed.benchmarks.harness;

/** The medians of one contender's runs. The bytes include a changelog's. */
public record Finish(
    double seconds, double cpuSeconds, long peakBytes, long outputBytes, int files) {}

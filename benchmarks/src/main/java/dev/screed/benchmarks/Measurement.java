package dev.screed.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import dev.screed.table.Sizes;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.Callable;

/**
 * What some work cost. CPU time is the whole process's, with garbage collection and compilation.
 */
record Measurement(double cpuSeconds, double wallSeconds, long outputBytes) {
  /** Measures work that returns the bytes that it wrote. */
  static Measurement of(Callable<Long> work) throws Exception {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long cpu = system.getProcessCpuTime();
    long wall = System.nanoTime();
    long bytes = work.call();
    return new Measurement(
        (system.getProcessCpuTime() - cpu) / 1e9, (System.nanoTime() - wall) / 1e9, bytes);
  }

  static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }

  Measurement plus(Measurement more) {
    return new Measurement(
        cpuSeconds + more.cpuSeconds,
        wallSeconds + more.wallSeconds,
        outputBytes + more.outputBytes);
  }

  void print(String name, Measurement baseline) {
    System.out.printf(
        Locale.ROOT,
        "%-28s %7.2f s CPU (%.3f)  %7.2f s wall  %10s (%.3f)%n",
        name,
        cpuSeconds,
        cpuSeconds / baseline.cpuSeconds,
        wallSeconds,
        Sizes.format(outputBytes),
        (double) outputBytes / baseline.outputBytes);
  }
}

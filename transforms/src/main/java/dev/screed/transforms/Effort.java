package dev.screed.transforms;

/** Who rewrote a piece, when, and with how much of its thread's CPU time. */
record Effort(String worker, long startMillis, long endMillis, long busyMillis, long cpuMicros) {
  Effort plus(Effort more) {
    return new Effort(
        worker,
        Math.min(startMillis, more.startMillis),
        Math.max(endMillis, more.endMillis),
        busyMillis + more.busyMillis,
        cpuMicros + more.cpuMicros);
  }
}

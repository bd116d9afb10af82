/** Servers on loopback, for the benchmarks and the integration tests. */
package dev.screed.benchmarks.servers;

/** Programs that measure Screed. Each makes its tables once, and compares within one run. */
package dev.screed.benchmarks;

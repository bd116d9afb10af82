/** A run as a file in Prometheus's text format. */
package dev.screed.pipeline.metrics;

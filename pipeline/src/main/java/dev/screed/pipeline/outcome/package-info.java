/** What a report says of its tables, for the terminal, the page and the metrics alike. */
package dev.screed.pipeline.outcome;

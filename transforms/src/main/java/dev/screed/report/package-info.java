/** What a run planned and did, as values and as JSON. Imports only {@code table}. */
package dev.screed.report;

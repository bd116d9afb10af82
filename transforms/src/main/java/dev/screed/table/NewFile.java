package dev.screed.table;

/**
 * A file that a rewrite made, and that no snapshot holds yet.
 *
 * @param handle the table kind's own description of it
 */
public record NewFile(String location, DataFormat format, long bytes, long rows, Bytes handle) {}

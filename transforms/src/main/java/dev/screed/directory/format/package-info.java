/** Reads and writes loose Avro, Parquet and ORC files as rows of {@code directory.schema}. */
package dev.screed.directory.format;

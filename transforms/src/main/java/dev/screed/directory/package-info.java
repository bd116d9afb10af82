/**
 * Plain directories of Avro, Parquet and ORC files. Imports {@code table}, {@code store} and {@code
 * columnar}.
 */
package dev.screed.directory;

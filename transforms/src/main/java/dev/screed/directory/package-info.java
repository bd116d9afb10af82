/**
 * Plain directories of Avro, Parquet and ORC files. Imports {@code table}, {@code store}, {@code
 * sort} and {@code columnar}.
 */
package dev.screed.directory;

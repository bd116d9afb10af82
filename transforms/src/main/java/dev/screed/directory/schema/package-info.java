/**
 * One model of the column types of Avro, Parquet and ORC, with the rules that merge them and
 * convert their values. Does no I/O.
 */
package dev.screed.directory.schema;

package dev.screed.table;

/** The format of a data file. */
public enum DataFormat implements Labelled {
  AVRO,
  PARQUET,
  ORC
}

package dev.screed.table;

/** How a file's rows get into the output. */
public enum RewritePath implements Labelled {
  /** Parquet's pages or ORC's chunks are copied as they are. */
  SPLICE,
  /** Avro blocks are decoded straight into column batches. */
  TRANSCODE,
  /** Parquet is re-encoded a column at a time, to drop deleted rows or to change the codec. */
  RECODE,
  /** The format library's own readers and writers. */
  ROWS,
  /** The rows are sorted, and spill to disk if need be. */
  SORT,
  /** The files are each in order already, and their rows are merged. */
  MERGE,
  /** Sorted runs are merged by columns, and one row of each primary key is kept. */
  DEDUPLICATE,
  /** ORC is read or written in its own library's batches, which are moved a column at a time. */
  CONVERT,
  /** As {@link #DEDUPLICATE}, but a key's rows are folded into one by the table's merge engine. */
  FOLD,
  /** The file stays as it is, and only moves to a higher level of its merge tree. */
  PROMOTE,
  /** The file stays as it is, and the rows that equality deletes match are deleted by position. */
  POSITIONS
}

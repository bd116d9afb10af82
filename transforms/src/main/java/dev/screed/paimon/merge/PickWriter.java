package dev.screed.paimon.merge;

import dev.screed.columnar.rows.RowTable;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.paimon.io.DataFileMeta;

/** Writes the rows that a merge picks, in files of the target size. */
interface PickWriter extends Closeable {
  /** {@code largestRow} is an estimate of the plain size of the largest of them. */
  void write(RowPicks rows, RowTable table, double largestRow) throws IOException;

  List<DataFileMeta> finish() throws IOException;
}

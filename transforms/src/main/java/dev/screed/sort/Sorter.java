package dev.screed.sort;

import java.io.Closeable;
import java.io.IOException;

/** Takes rows, and gives them back by key. Rows with equal keys keep their order. */
public interface Sorter extends RowIntake, Closeable {

  /** Whether the rows came in at most this many ascending runs, which need only be merged. */
  boolean cameInRuns(int runs);

  /** Ends the input. Each call starts again from the first row. */
  EntryCursor sorted() throws IOException;
}

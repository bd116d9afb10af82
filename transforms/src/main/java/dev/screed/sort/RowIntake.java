package dev.screed.sort;

import java.io.IOException;

/** Takes rows, each with its key. Neither outlives the call. */
public interface RowIntake {
  void add(BinaryKey key, byte[] row, int offset, int length) throws IOException;
}

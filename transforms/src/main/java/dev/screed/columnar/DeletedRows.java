package dev.screed.columnar;

import java.io.IOException;
import java.util.BitSet;

/** Finds the positions of a file's deleted rows. It is asked only once the file will be used. */
interface DeletedRows {
  BitSet find() throws IOException;
}

package dev.screed.directory;

import dev.screed.directory.swap.Stamp;
import dev.screed.table.DataFormat;
import java.util.List;

/**
 * Says which input files some files of an output folder are a copy of. It is published by the same
 * swap as they are. This is a stored format.
 *
 * @param source the input's root
 * @param schema a fingerprint of the outputs' schema
 */
record Receipt(
    String source, List<Stamp> inputs, List<String> outputs, DataFormat format, String schema) {
  static final String SUFFIX = ".copied";

  static boolean isReceipt(String name) {
    return name.startsWith(".screed-") && name.endsWith(SUFFIX);
  }
}

package dev.screed.columnar;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An input chunk's dictionary. Its ids are mapped to an output's without touching the values. */
final class InputDictionary {
  private final Values entries;
  private final int[] outputIds;
  private @Nullable DictionaryBuilder output;

  InputDictionary(Values entries) {
    this.entries = entries;
    this.outputIds = new int[entries.size()];
  }

  Values entries() {
    return entries;
  }

  /** An entry joins the output's dictionary when a row first uses it, so deleted values do not. */
  void remap(int[] ids, int from, int to, DictionaryBuilder target, int[] into, int offset) {
    if (output != target) {
      output = target;
      Arrays.fill(outputIds, -1);
    }
    for (int i = from; i < to; i++) {
      int id = outputIds[ids[i]];
      if (id < 0) {
        id = target.idOf(entries, ids[i]);
        outputIds[ids[i]] = id;
      }
      into[offset + i - from] = id;
    }
  }
}

package dev.screed.paimon.merge;

import static java.util.Objects.requireNonNull;

import dev.screed.model.KeyRange;
import dev.screed.paimon.mergetree.VectorMarks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.io.DataFileMeta;

/** What a writer has made of a range of keys so far. */
final class MergeOutcome {
  final List<DataFileMeta> files = new ArrayList<>();
  final List<DataFileMeta> changelog = new ArrayList<>();
  final VectorMarks marks = new VectorMarks();

  /** By the name of each input that is read, its rows in the range. */
  final Map<String, KeyRange.Span> spans = new HashMap<>();

  /**
   * By name, the files that are only read, if Paimon has more to say of them at their new level.
   */
  final Map<String, DataFileMeta> promoted = new HashMap<>();

  /** Why Paimon's readers or its rewriter were needed. */
  final Set<String> declined = new LinkedHashSet<>();

  /** Rows of rewritten files that were deleted, expired, replaced, or folded into another. */
  long rowsDropped;

  KeyRange.Span spanOf(BucketFile file) {
    return requireNonNull(spans.get(file.name()));
  }
}

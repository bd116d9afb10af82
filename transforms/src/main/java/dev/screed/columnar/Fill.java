package dev.screed.columnar;

import org.jspecify.annotations.Nullable;

/** Values that a table's reader supplies, and that a rewrite must therefore write out. */
public sealed interface Fill {
  /** Whatever the file holds, such as an identity partition value. Null stands for null. */
  record Always(@Nullable Scalar value) implements Fill {}

  /** Where the file has no such column, such as an initial default. */
  record IfAbsent(Scalar value) implements Fill {}

  /** For each null or missing 64-bit integer, {@code first + step * position}: row lineage. */
  record IfNull(long first, long step) implements Fill {}
}

package dev.screed.columnar;

import java.util.List;
import java.util.Map;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * What one input file means to its table.
 *
 * @param needsIds whether a file without field ids must be left to the library's reader
 * @param fills by the name of a top-level, primitive output column. An optional column with no fill
 *     and no input is null. A nested field with no input sends the file to the library.
 */
public record Binding(FieldMatch match, boolean needsIds, Map<String, Fill> fills) {
  public static final Binding BY_NAME = new Binding(FieldMatch.BY_NAME, false, Map.of());

  /** The position of the input field that a top-level output field is read from, or -1. */
  int source(List<FieldMatch.Candidate> candidates, Type target) {
    return fills.get(target.getName()) instanceof Fill.Always ? -1 : match.find(candidates, target);
  }

  /** Whether a top-level output field can be written with no input at all. */
  boolean supplies(Type target) {
    return target.isRepetition(Type.Repetition.OPTIONAL) || fills.containsKey(target.getName());
  }

  @Nullable Fill fillOf(ColumnDescriptor column) {
    return fills.get(column.getPath()[0]);
  }
}

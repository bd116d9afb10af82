package dev.screed.columnar.bind;

import dev.screed.model.FastPath;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Walks the output's schema beside a file's, and says why if they do not match.
 *
 * @param <T> a type in the file's format
 * @param <N> what reads a value of that type into the output's leaf columns
 */
public abstract class ColumnMatch<T, N> {
  /** The field at a position of an input struct, and the output's field that it feeds. */
  public record Field<N>(int position, Type target, FieldNesting place, N node) {}

  /** A field of an input struct. */
  public record Member<T>(String name, @Nullable Integer id, T type) {}

  /** Ends the walk, which then declines. */
  protected static final class Mismatch extends Exception {
    private static final long serialVersionUID = 1L;

    private Mismatch(String reason) {
      super(reason, null, false, false);
    }
  }

  protected final T row;
  private final FileBinding binding;
  private final boolean hasIds;
  private final MessageType output;

  /** The top-level column that the walk is in. */
  private Type column;

  protected ColumnMatch(T row, MessageType output, FileBinding binding, boolean hasIds) {
    this.row = row;
    this.binding = binding;
    this.hasIds = hasIds;
    this.output = output;
    this.column = output;
  }

  /** The output's leaves that these fields feed. */
  public static BitSet leavesOf(List<? extends Field<?>> columns) {
    BitSet fed = new BitSet();
    for (Field<?> column : columns) {
      fed.set(column.place.firstLeaf(), column.place.after(column.target).firstLeaf());
    }
    return fed;
  }

  /** In the old two-level lists, a repeated group of these names is itself the element. */
  protected static boolean hasThreeLevels(GroupType container) {
    if (container.getFieldCount() != 1) {
      return false;
    }
    Type repeated = container.getType(0);
    return !repeated.isPrimitive()
        && repeated.isRepetition(Type.Repetition.REPEATED)
        && !repeated.getName().equals("array")
        && !repeated.getName().equals(container.getName() + "_tuple");
  }

  protected abstract List<Member<T>> members(T struct);

  protected abstract N field(T input, Type target, FieldNesting place) throws Mismatch;

  /** Makes what reads a whole row from the top-level fields. */
  protected interface Rows<N, R> {
    R of(List<Field<N>> columns) throws Mismatch;
  }

  protected final <R> FastPath<R> match(Rows<N, R> rows) {
    if (!hasIds && binding.needsIds()) {
      return FastPath.declined("the columns are stored without field ids");
    }
    try {
      return FastPath.taken(rows.of(fields(row, output, FieldNesting.TOP)));
    } catch (Mismatch e) {
      return FastPath.declined(String.valueOf(e.getMessage()));
    }
  }

  /** Those of the output's fields that the input feeds, in the output's order. */
  protected final List<Field<N>> fields(T input, GroupType target, FieldNesting place)
      throws Mismatch {
    List<Member<T>> members = members(input);
    List<FieldMatch.Candidate> candidates =
        members.stream().map(one -> new FieldMatch.Candidate(one.name, one.id, hasIds)).toList();
    List<Integer> sources = taken(binding.sources(candidates, target));
    List<Field<N>> fields = new ArrayList<>();
    FieldNesting next = place;
    for (int i = 0; i < sources.size(); i++) {
      Type member = target.getType(i);
      column = target instanceof MessageType ? member : column;
      int found = sources.get(i);
      if (found >= 0) {
        fields.add(new Field<>(found, member, next, field(members.get(found).type, member, next)));
      }
      next = next.after(member);
    }
    return fields;
  }

  /** A list's element, or a map's key and value. They match by position. */
  protected final List<N> item(List<T> parts, GroupType target, FieldNesting place)
      throws Mismatch {
    if (!hasThreeLevels(target)
        || target.getType(0).asGroupType().getFieldCount() != parts.size()) {
      throw mismatch(target, "is not stored as a standard list or map");
    }
    List<N> nodes = new ArrayList<>();
    FieldNesting next = place.inItem();
    for (Type member : target.getType(0).asGroupType().getFields()) {
      nodes.add(field(parts.get(nodes.size()), member, next));
      next = next.after(member);
    }
    return nodes;
  }

  @SuppressWarnings("ReferenceEquality") // A nested field may equal its column.
  protected final boolean isTopLevel(Type target) {
    return target == column;
  }

  protected final Mismatch mismatch(Type target, String predicate) {
    String field = isTopLevel(target) ? "" : "the field " + target.getName() + " of ";
    return new Mismatch(field + "the column " + column.getName() + " " + predicate);
  }

  protected final Mismatch storedAs(Type target, String type) {
    return mismatch(target, "is stored as " + type);
  }

  protected static <V> V taken(FastPath<V> answer) throws Mismatch {
    return answer.ifTaken().orElseThrow(() -> new Mismatch(answer.reason()));
  }
}

package dev.screed.columnar.avro;

import dev.screed.error.FileDamage;
import dev.screed.model.FastPath;
import java.util.List;
import java.util.function.Predicate;
import org.apache.avro.Schema;

/** Steps over the Avro values of fields that the table no longer has. */
final class AvroSkips {
  /** Deeper than any real schema, and the end of a recursive one. */
  private static final int DEEPEST = 64;

  private static final AvroNode SIZED = (in, repetition) -> in.take(in.readLong());

  private AvroSkips() {}

  static FastPath<AvroNode> over(Schema.Field field) {
    return canSkip(field.schema(), 0)
        ? FastPath.taken(of(field.schema()))
        : FastPath.declined("the unused field " + field.name() + " has a recursive or empty type");
  }

  /** False for a type that is recursive or whose values could take no bytes. */
  private static boolean canSkip(Schema schema, int depth) {
    Predicate<Schema> skips = part -> depth < DEEPEST && canSkip(part, depth + 1);
    return switch (schema.getType()) {
      case NULL -> false;
      case FIXED -> schema.getFixedSize() > 0;
      case ARRAY -> skips.test(schema.getElementType());
      case MAP -> skips.test(schema.getValueType());
      case RECORD ->
          !schema.getFields().isEmpty()
              && schema.getFields().stream().map(Schema.Field::schema).allMatch(skips);
      case UNION ->
          !schema.getTypes().isEmpty()
              && schema.getTypes().stream()
                  .allMatch(skips.or(one -> one.getType() == Schema.Type.NULL));
      default -> true;
    };
  }

  static AvroNode of(Schema schema) {
    return switch (schema.getType()) {
      case NULL -> (in, repetition) -> {};
      case BOOLEAN -> fixed(1);
      case FLOAT -> fixed(Float.BYTES);
      case DOUBLE -> fixed(Double.BYTES);
      case FIXED -> fixed(schema.getFixedSize());
      case INT, LONG, ENUM -> (in, repetition) -> in.readLong();
      case STRING, BYTES -> SIZED;
      case ARRAY -> arrayOf(schema.getElementType());
      case MAP ->
          AvroNode.repeated(
              0, level -> {}, AvroNode.sequence(List.of(SIZED, of(schema.getValueType()))));
      case RECORD ->
          AvroNode.sequence(schema.getFields().stream().map(one -> of(one.schema())).toList());
      case UNION -> union(schema.getTypes().stream().map(AvroSkips::of).toList());
    };
  }

  /** Pairs are how Iceberg stores a map with numbers for keys, and most of a manifest is those. */
  private static AvroNode arrayOf(Schema element) {
    List<Schema.Type> pair =
        element.getType() == Schema.Type.RECORD
            ? element.getFields().stream().map(field -> field.schema().getType()).toList()
            : List.of();
    boolean sized = pair.equals(List.of(Schema.Type.INT, Schema.Type.BYTES));
    if (!sized && !pair.equals(List.of(Schema.Type.INT, Schema.Type.LONG))) {
      return AvroNode.repeated(0, level -> {}, of(element));
    }
    return (in, repetition) -> {
      for (long count = in.readItemCount(); count > 0; count = in.readItemCount()) {
        if (sized) {
          in.skipSizedPairs(count);
        } else {
          in.skipNumbers(2 * count);
        }
      }
    };
  }

  private static AvroNode fixed(int bytes) {
    return (in, repetition) -> in.take(bytes);
  }

  static AvroNode union(List<AvroNode> branches) {
    return (in, repetition) -> {
      int branch = in.readInt();
      FileDamage.check(branch >= 0 && branch < branches.size(), "a union's branch is out of range");
      branches.get(branch).read(in, repetition);
    };
  }
}

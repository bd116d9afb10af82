package dev.screed.directory;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.jspecify.annotations.Nullable;

/** Random nested Avro schemas, and values of them. */
final class RandomAvro {
  private static final List<Double> ODD_NUMBERS =
      List.of(Double.NaN, -0.0, 0.0, Double.POSITIVE_INFINITY, Double.MIN_VALUE);

  private final Random random;
  private int names;

  RandomAvro(Random random) {
    this.random = random;
  }

  Schema record(int depth) {
    return Schema.createRecord(
        "r" + names++,
        null,
        null,
        false,
        IntStream.range(0, random.nextInt(1, 3 + depth))
            .mapToObj(i -> new Schema.Field("f" + i, member(depth - 1)))
            .toList());
  }

  private Schema member(int depth) {
    Map<String, Schema> branches = new LinkedHashMap<>();
    for (int left = random.nextInt(12) == 0 ? 3 : 1; left > 0; left--) {
      Schema branch = type(depth);
      branches.put(branch.getName(), branch);
    }
    List<Schema> union = new ArrayList<>(branches.values());
    if (random.nextBoolean()) {
      union.add(random.nextInt(union.size() + 1), Schema.create(Schema.Type.NULL));
    }
    return union.size() == 1 ? union.get(0) : Schema.createUnion(union);
  }

  private Schema type(int depth) {
    return switch (depth <= 0 ? 5 : random.nextInt(6)) {
      case 0 -> record(depth);
      case 1 -> Schema.createArray(member(depth - 1));
      case 2 -> Schema.createMap(member(depth - 1));
      default -> leaf();
    };
  }

  private Schema leaf() {
    int precision = random.nextInt(1, 39);
    LogicalType decimal = LogicalTypes.decimal(precision, random.nextInt(precision + 1));
    return switch (random.nextInt(10)) {
      case 0 ->
          decimal.addToSchema(
              random.nextBoolean()
                  ? Schema.create(Schema.Type.BYTES)
                  : Schema.createFixed("d" + names++, null, null, 16));
      case 1 -> Schema.createFixed("x" + names++, null, null, random.nextInt(1, 20));
      case 2 -> Schema.createEnum("e" + names++, null, null, List.of("RED", "GREEN", "BLUE"));
      case 3 ->
          pick(List.of(LogicalTypes.date(), LogicalTypes.timeMillis()))
              .addToSchema(Schema.create(Schema.Type.INT));
      case 4 ->
          pick(List.of(
                  LogicalTypes.timeMicros(),
                  LogicalTypes.timestampMillis(),
                  LogicalTypes.timestampMicros(),
                  LogicalTypes.timestampNanos(),
                  LogicalTypes.localTimestampMillis(),
                  LogicalTypes.localTimestampMicros(),
                  LogicalTypes.localTimestampNanos()))
              .addToSchema(Schema.create(Schema.Type.LONG));
      default ->
          Schema.create(
              pick(
                  List.of(
                      Schema.Type.BOOLEAN,
                      Schema.Type.INT,
                      Schema.Type.LONG,
                      Schema.Type.FLOAT,
                      Schema.Type.DOUBLE,
                      Schema.Type.STRING,
                      Schema.Type.BYTES)));
    };
  }

  @Nullable Object value(Schema schema) {
    String logical = schema.getLogicalType() == null ? "" : schema.getLogicalType().getName();
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal type) {
      BigInteger digits = new BigInteger(130, random).mod(BigInteger.TEN.pow(type.getPrecision()));
      BigDecimal number =
          new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.getScale());
      Conversions.DecimalConversion conversion = new Conversions.DecimalConversion();
      return schema.getType() == Schema.Type.FIXED
          ? conversion.toFixed(number, schema, type)
          : conversion.toBytes(number, schema, type);
    }
    return switch (schema.getType()) {
      case NULL -> null;
      case BOOLEAN -> random.nextBoolean();
      case INT ->
          logical.isEmpty()
              ? random.nextInt()
              : logical.equals("date")
                  ? random.nextInt(-719_162, 2_932_897)
                  : random.nextInt(86_400_000);
      // Timestamps run from the year 70 to 3870, or as far as nanoseconds reach.
      case LONG ->
          logical.isEmpty() || logical.endsWith("nanos")
              ? random.nextLong()
              : logical.equals("time-micros")
                  ? random.nextLong(86_400_000_000L)
                  : random.nextLong(-60_000_000_000_000_000L, 60_000_000_000_000_000L)
                      / (logical.endsWith("millis") ? 1000 : 1);
      case FLOAT -> (float) number();
      case DOUBLE -> number();
      case STRING -> pick(List.of("", "żółć 水", " padded ", "v" + random.nextInt(1000)));
      case BYTES -> ByteBuffer.wrap(bytes(random.nextInt(6)));
      case FIXED -> new GenericData.Fixed(schema, bytes(schema.getFixedSize()));
      case ENUM -> new GenericData.EnumSymbol(schema, pick(schema.getEnumSymbols()));
      case UNION -> value(pick(schema.getTypes()));
      case ARRAY ->
          IntStream.range(0, random.nextInt(4))
              .mapToObj(i -> value(schema.getElementType()))
              .toList();
      case MAP -> {
        Map<String, @Nullable Object> map = new HashMap<>();
        IntStream.range(0, random.nextInt(4))
            .forEach(i -> map.put("k" + random.nextInt(9), value(schema.getValueType())));
        yield map;
      }
      case RECORD -> {
        GenericData.Record record = new GenericData.Record(schema);
        schema.getFields().forEach(field -> record.put(field.pos(), value(field.schema())));
        yield record;
      }
    };
  }

  private double number() {
    return random.nextInt(4) == 0 ? pick(ODD_NUMBERS) : random.nextGaussian();
  }

  private byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

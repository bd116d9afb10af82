package dev.screed.paimon.merge;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Paimon's values of any type, either in a known order or at random.
 *
 * @param epochSecond the time of rank 0
 * @param prefix what every ranked string starts with
 */
record TwinValues(long epochSecond, String prefix) {
  /** In the order of their UTF-8 bytes, which is neither that of signed bytes nor of UTF-16. */
  private static final List<byte[]> LETTERS =
      Stream.of("\0", "0", "a", "\u007f", "é", "中", "\uff21", "😀")
          .map(letter -> letter.getBytes(StandardCharsets.UTF_8))
          .toList();

  private static final List<byte[]> OCTETS =
      Stream.of("00", "01", "2f", "7f", "80", "81", "fe", "ff")
          .map(HexFormat.of()::parseHex)
          .toList();

  private static final int WORD_LETTERS = 5;
  private static final int LEAST_RANK = -400;

  @SafeVarargs
  static <T> T oneOf(RandomGenerator random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Grows with the rank, from -400 to as far as the type reaches. */
  Object ranked(DataType type, int rank) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> rank > 0;
      case TINYINT -> (byte) rank;
      case SMALLINT -> (short) rank;
      case INTEGER -> rank * 30_011;
      case BIGINT -> rank * 100_000_000_003L;
      case FLOAT -> rank / 8f;
      case DOUBLE -> rank / 10d;
      case DATE -> rank;
      case TIME_WITHOUT_TIME_ZONE -> (rank - LEAST_RANK) * 1000;
      case DECIMAL -> decimal((DecimalType) type, rank);
      case VARCHAR -> BinaryString.fromBytes(word(LETTERS, rank));
      case VARBINARY -> word(OCTETS, rank);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> time(type, rank);
      default -> throw new IllegalArgumentException(type.toString());
    };
  }

  /** Small enough that a key's sum does not overflow. */
  @Nullable Object any(DataType type, RandomGenerator random) {
    if (type.isNullable() && random.nextInt(4) == 0) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> (byte) random.nextInt(-2, 3);
      case FLOAT -> (float) real(random);
      case DOUBLE -> real(random);
      case ROW ->
          GenericRow.of(
              ((RowType) type).getFieldTypes().stream().map(part -> any(part, random)).toArray());
      case ARRAY ->
          new GenericArray(
              Stream.generate(() -> any(((ArrayType) type).getElementType(), random))
                  .limit(random.nextInt(4))
                  .toArray());
      case MAP -> map((MapType) type, random);
      default -> ranked(type, random.nextInt(LEAST_RANK, -LEAST_RANK));
    };
  }

  private GenericMap map(MapType type, RandomGenerator random) {
    Map<Object, @Nullable Object> map = new LinkedHashMap<>();
    for (int entries = random.nextInt(4); entries > 0; entries--) {
      map.put(ranked(type.getKeyType(), random.nextInt(5)), any(type.getValueType(), random));
    }
    return new GenericMap(map);
  }

  /** Of many sizes, so that a sum in another order rounds differently. */
  private static double real(RandomGenerator random) {
    return random.nextInt(8) == 0
        ? oneOf(random, Double.NaN, -0d, 0d, Double.NEGATIVE_INFINITY)
        : random.nextGaussian() * oneOf(random, 1e-3, 1d, 1e9);
  }

  private static Decimal decimal(DecimalType type, int rank) {
    BigInteger step = BigInteger.TEN.pow(type.getPrecision() - 6).add(BigInteger.ONE);
    BigDecimal value = new BigDecimal(step.multiply(BigInteger.valueOf(rank)), type.getScale());
    return Decimal.fromBigDecimal(value, type.getPrecision(), type.getScale());
  }

  /** Neighbours differ in the last digit that the type keeps. */
  private Timestamp time(DataType type, int rank) {
    long nanos = rank * 7L * BigInteger.TEN.pow(9 - DataTypeChecks.getPrecision(type)).longValue();
    return Timestamp.fromEpochMillis(
        epochSecond * 1000 + Math.floorDiv(nanos, 1_000_000), Math.floorMod(nanos, 1_000_000));
  }

  /** Many words are the start of others, and every second is the one before and a zero byte. */
  private byte[] word(List<byte[]> letters, int rank) {
    ByteArrayOutputStream word = new ByteArrayOutputStream();
    word.writeBytes(prefix.getBytes(StandardCharsets.UTF_8));
    int rest = (rank - LEAST_RANK) / 2;
    for (int shift = 3 * (WORD_LETTERS - 1); rest > 0; shift -= 3) {
      word.writeBytes(letters.get(rest >> shift));
      rest &= (1 << shift) - 1;
    }
    word.writeBytes(new byte[rank & 1]);
    return word.toByteArray();
  }
}

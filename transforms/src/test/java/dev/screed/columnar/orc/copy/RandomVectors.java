package dev.screed.columnar.orc.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.columnar.orc.OrcVectors;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.common.type.HiveDecimal;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MultiValuedColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/** Fills ORC's vectors. Each column of each file has a habit, so that every encoding turns up. */
final class RandomVectors {
  private record Habit(int numbers, int bits, double nulls, int distinct) {}

  private final Map<Integer, Habit> habits = new HashMap<>();
  private final Random random;
  private long counter;

  RandomVectors(Random random) {
    this.random = random;
  }

  void fill(TypeDescription schema, VectorizedRowBatch batch, int rows) {
    batch.reset();
    batch.size = rows;
    for (int column = 0; column < batch.cols.length; column++) {
      for (int row = 0; row < rows; row++) {
        set(schema.getChildren().get(column), batch.cols[column], row);
      }
    }
  }

  private Habit newHabit(int column) {
    double[] nulls = {0, 0, 0.001, 0.4, 1};
    int[] distinct = {1, 40, 3000, Integer.MAX_VALUE};
    return new Habit(
        random.nextInt(6),
        1 + random.nextInt(64),
        nulls[random.nextInt(nulls.length)],
        distinct[random.nextInt(distinct.length)]);
  }

  private void set(TypeDescription type, ColumnVector vector, int at) {
    Habit habit = habits.computeIfAbsent(type.getId(), this::newHabit);
    if (vector.isNull.length <= at) {
      vector.ensureSize(2 * at, true);
    }
    vector.isNull[at] = random.nextDouble() < habit.nulls;
    if (vector.isNull[at]) {
      vector.noNulls = false;
      return;
    }
    switch (type.getCategory()) {
      case BOOLEAN -> ((LongColumnVector) vector).vector[at] = number(habit) & 1;
      case BYTE -> ((LongColumnVector) vector).vector[at] = (byte) number(habit);
      case SHORT, DATE -> ((LongColumnVector) vector).vector[at] = (short) number(habit);
      case INT -> ((LongColumnVector) vector).vector[at] = (int) number(habit);
      case LONG -> ((LongColumnVector) vector).vector[at] = number(habit);
      case FLOAT, DOUBLE -> ((DoubleColumnVector) vector).vector[at] = (short) number(habit) + 0.5;
      case DECIMAL -> ((DecimalColumnVector) vector).vector[at].set(decimal(type, habit));
      case TIMESTAMP, TIMESTAMP_INSTANT -> ((TimestampColumnVector) vector).set(at, time(habit));
      case STRING, CHAR, VARCHAR, BINARY -> ((BytesColumnVector) vector).setVal(at, text(habit));
      case STRUCT -> setChildren(type, vector, at);
      default -> {
        MultiValuedColumnVector container = (MultiValuedColumnVector) vector;
        container.offsets[at] = container.childCount;
        container.lengths[at] = random.nextInt(1 + habit.numbers % 4);
        for (int i = 0; i < container.lengths[at]; i++) {
          setChildren(type, vector, container.childCount++);
        }
      }
    }
  }

  private void setChildren(TypeDescription type, ColumnVector vector, int at) {
    for (int i = 0; i < type.getChildren().size(); i++) {
      set(type.getChildren().get(i), OrcVectors.children(vector)[i], at);
    }
  }

  private long number(Habit habit) {
    long any = random.nextLong() >> (Long.SIZE - habit.bits);
    return switch (habit.numbers) {
      case 0 -> any;
      case 1 -> counter++ / habit.bits;
      case 2 -> counter += habit.bits;
      case 3 -> counter -= random.nextInt(100);
      case 4 -> random.nextInt(60) == 0 ? Math.abs(any >> 2) : random.nextInt(50) - habit.bits;
      default -> random.nextInt(400) == 0 ? Math.abs(any >> 2) : random.nextInt(8);
    };
  }

  private HiveDecimal decimal(TypeDescription type, Habit habit) {
    BigInteger digits = BigInteger.valueOf(number(habit)).shiftLeft(habit.bits - 1);
    return HiveDecimal.create(
        digits.remainder(BigInteger.TEN.pow(type.getPrecision())), type.getScale());
  }

  /** Not in the seconds beside the start of 1970, which ORC does not keep. */
  private Timestamp time(Habit habit) {
    long seconds = (int) number(habit);
    int unit = (int) Math.pow(10, random.nextInt(10));
    return Timestamp.from(
        Instant.ofEpochSecond(
            Math.abs(seconds) < 2 ? 5 : seconds, random.nextInt(1_000_000_000) / unit * unit));
  }

  private byte[] text(Habit habit) {
    int value = random.nextInt(habit.distinct);
    return (value == 7 ? "" : Integer.toHexString(value) + "\u00e9".repeat(value % 9))
        .getBytes(UTF_8);
  }
}

package dev.screed.columnar.orc.copy;

import dev.screed.memory.ByteArrays;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.TimeZone;
import org.apache.orc.OrcProto.ColumnEncoding;
import org.apache.orc.OrcProto.Stream.Kind;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.RunLengthByteWriter;
import org.apache.orc.storage.common.type.HiveDecimal;
import org.apache.orc.storage.serde2.io.HiveDecimalWritable;

/** The columns whose values are numbers. Only booleans and single bytes are encoded afresh. */
final class NumberColumns {
  private NumberColumns() {}

  static final class Booleans extends SplicedColumn {
    private final Bits bits = new Bits();

    Booleans(TypeDescription type, Chunks chunks) {
      super(type, chunks);
    }

    @Override
    Feed openValues(InputStripe input) throws IOException {
      bits.open(input.read(type, Kind.DATA));
      return new Feed(bits::mark, count -> statistics.updateBoolean(true, count - bits.add(count)));
    }

    @Override
    List<StreamOutput> finishValues() throws IOException {
      return List.of(bits.writeTo(newStream(Kind.DATA)));
    }

    @Override
    ColumnEncoding encoding() {
      return encoded(ColumnEncoding.Kind.DIRECT);
    }
  }

  static final class SingleBytes extends SplicedColumn {
    private final StreamOutput data = newStream(Kind.DATA);
    private final RunLengthByteWriter runs = new RunLengthByteWriter(data);

    SingleBytes(TypeDescription type, Chunks chunks) {
      super(type, chunks);
    }

    @Override
    Feed openValues(InputStripe input) throws IOException {
      ByteBuffer values = input.read(type, Kind.DATA).readByteRuns();
      return new Feed(() -> runs.getPosition(data.newMark()), count -> move(values, count));
    }

    private void move(ByteBuffer values, int count) throws IOException {
      for (int i = 0; i < count; i++) {
        byte value = values.get();
        statistics.updateInteger(value, 1);
        runs.write(value);
      }
    }

    @Override
    List<StreamOutput> finishValues() throws IOException {
      runs.flush();
      return List.of(data);
    }

    @Override
    ColumnEncoding encoding() {
      return encoded(ColumnEncoding.Kind.DIRECT);
    }
  }

  static final class Integers extends SplicedColumn {
    private final StreamOutput data = newStream(Kind.DATA);

    Integers(TypeDescription type, Chunks chunks) {
      super(type, chunks);
    }

    @Override
    Feed openValues(InputStripe input) {
      IntegerRuns values = input.integers(input.copy(type, data), true);
      boolean areDays = type.getCategory() == TypeDescription.Category.DATE;
      return new Feed(
          values::mark, areDays ? count -> moveDays(values, count) : count -> move(values, count));
    }

    private void move(IntegerRuns values, int count) throws IOException {
      for (int i = 0; i < count; i++) {
        statistics.updateInteger(values.next(), 1);
      }
    }

    private void moveDays(IntegerRuns values, int count) throws IOException {
      for (int i = 0; i < count; i++) {
        statistics.updateDate(values.nextInt());
      }
    }

    @Override
    List<StreamOutput> finishValues() {
      return List.of(data);
    }
  }

  static final class Floats extends SplicedColumn {
    private final StreamOutput data = newStream(Kind.DATA);

    /** Unlike ORC's statistics, these tell 0 from -0, as a table's bounds must. */
    double least = Double.POSITIVE_INFINITY;

    double most = Double.NEGATIVE_INFINITY;

    Floats(TypeDescription type, Chunks chunks) {
      super(type, chunks);
    }

    @Override
    Feed openValues(InputStripe input) {
      StreamInput values = input.copy(type, data);
      return new Feed(values::mark, count -> move(values, count));
    }

    private void move(StreamInput values, int count) throws IOException {
      boolean wide = type.getCategory() == TypeDescription.Category.DOUBLE;
      for (int i = 0; i < count; i++) {
        int at = values.take(wide ? Double.BYTES : Float.BYTES);
        double value =
            wide
                ? Double.longBitsToDouble(ByteArrays.getLong(values.bytes(), at))
                : Float.intBitsToFloat(ByteArrays.getInt(values.bytes(), at));
        statistics.updateDouble(value);
        if (!(value > least && value < most)) {
          least = Math.min(least, value);
          most = Math.max(most, value);
        }
      }
      // A row group that began with one would hide its other values from ORC's statistics.
      Unspliceable.unless(!Double.isNaN(least), "it holds a NaN");
    }

    @Override
    List<StreamOutput> finishValues() {
      return List.of(data);
    }

    @Override
    ColumnEncoding encoding() {
      return encoded(ColumnEncoding.Kind.DIRECT);
    }
  }

  static final class Decimals extends SplicedColumn {
    /** The nine bytes that a long has room for hold seven bits each. */
    private static final int SMALL_BITS = 63;

    private static final int MOST_BITS = 133;

    private final StreamOutput data = newStream(Kind.DATA);
    private final StreamOutput scales = newStream(Kind.SECONDARY);

    Decimals(TypeDescription type, Chunks chunks) {
      super(type, chunks);
    }

    @Override
    Feed openValues(InputStripe input) {
      StreamInput values = input.copy(type, data);
      IntegerRuns places = input.integers(input.copy(type, scales), true);
      return new Feed(
          () -> {
            values.mark();
            places.mark();
          },
          count -> move(values, places, count));
    }

    private void move(StreamInput values, IntegerRuns places, int count) throws IOException {
      for (int i = 0; i < count; i++) {
        int scale = places.nextInt();
        Unspliceable.unless(scale >= 0 && scale <= type.getScale(), "a decimal has another scale");
        long low = 0;
        int next = 0x80;
        for (int shift = 0; next >= 0x80 && shift < SMALL_BITS; shift += 7) {
          next = values.readByte();
          low |= (next & 0x7FL) << shift;
        }
        if (next < 0x80) {
          statistics.updateDecimal64(IntegerRuns.unzigzag(low), scale);
        } else {
          statistics.updateDecimal(
              new HiveDecimalWritable(HiveDecimal.create(large(low, values), scale)));
        }
      }
    }

    private static BigInteger large(long low, StreamInput values) throws IOException {
      BigInteger all = BigInteger.valueOf(low);
      for (int shift = SMALL_BITS, next = 0x80; next >= 0x80; shift += 7) {
        Unspliceable.unless(shift < MOST_BITS, "a decimal has too many digits");
        next = values.readByte();
        all = all.or(BigInteger.valueOf(next & 0x7F).shiftLeft(shift));
      }
      return all.testBit(0) ? all.shiftRight(1).not() : all.shiftRight(1);
    }

    @Override
    List<StreamOutput> finishValues() {
      return List.of(data, scales);
    }
  }

  static final class Timestamps extends SplicedColumn {
    private static final int NANOS_PER_MILLI = 1_000_000;
    private static final int MILLIS_PER_SECOND = 1000;

    /** By the low three bits of stored nanoseconds, which count the zeros that were cut off. */
    private static final int[] FACTORS = {
      1, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000
    };

    private final StreamOutput data = newStream(Kind.DATA);
    private final StreamOutput fractions = newStream(Kind.SECONDARY);
    private final boolean isInstant =
        type.getCategory() == TypeDescription.Category.TIMESTAMP_INSTANT;
    private final TimeZone zone;

    /** Seconds count from the start of 2015 in the zone. */
    private final long epoch;

    Timestamps(TypeDescription type, Chunks chunks, TimeZone writer) {
      super(type, chunks);
      this.zone = isInstant ? TimeZone.getTimeZone(ZoneOffset.UTC) : writer;
      this.epoch = LocalDate.of(2015, 1, 1).atStartOfDay(zone.toZoneId()).toEpochSecond();
    }

    @Override
    Feed openValues(InputStripe input) {
      Unspliceable.unless(isInstant || input.isRelativeTo(zone), "it is from another time zone");
      IntegerRuns seconds = input.integers(input.copy(type, data), true);
      IntegerRuns nanos = input.integers(input.copy(type, fractions), false);
      return new Feed(
          () -> {
            seconds.mark();
            nanos.mark();
          },
          count -> move(seconds, nanos, count));
    }

    private void move(IntegerRuns seconds, IntegerRuns fraction, int count) throws IOException {
      for (int i = 0; i < count; i++) {
        long stored = fraction.next();
        int nanos = (int) (stored >>> 3) * FACTORS[(int) stored & 7];
        // Readers disagree on what such a time means, and the statistics have no place for it.
        Unspliceable.unless(nanos >= 0, "a time has a negative fraction");
        long millis = (seconds.next() + epoch) * MILLIS_PER_SECOND + nanos / NANOS_PER_MILLI;
        // Before 1970 the writer has rounded the seconds up.
        if (millis < 0 && nanos >= NANOS_PER_MILLI) {
          millis -= MILLIS_PER_SECOND;
        }
        statistics.updateTimestamp(millis + zone.getOffset(millis), nanos % NANOS_PER_MILLI);
      }
    }

    @Override
    List<StreamOutput> finishValues() {
      return List.of(data, fractions);
    }
  }
}

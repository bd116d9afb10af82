package dev.screed.columnar;

import dev.screed.table.Bytes;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.parquet.schema.PrimitiveType;

/** One value in Parquet's plain encoding, without a length before it. */
public record Scalar(Bytes plain) {
  /** A decimal, laid out for the column's physical type. */
  public static Scalar ofUnscaled(PrimitiveType type, BigInteger unscaled) {
    Values value = Values.of(type);
    byte[] bigEndian = unscaled.toByteArray();
    value.addTwosComplement(bigEndian, 0, bigEndian.length);
    ByteSink plain = new ByteSink();
    value.writePlain(plain);
    int prefix =
        type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY ? Integer.BYTES : 0;
    return new Scalar(Bytes.wrap(Arrays.copyOfRange(plain.bytes(), prefix, plain.size())));
  }

  Values toValues(PrimitiveType type) {
    ByteSink sink = new ByteSink();
    byte[] bytes = plain.toArray();
    if (type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY) {
      sink.writeInt(bytes.length);
    }
    sink.write(bytes, 0, bytes.length);
    Values values = Values.of(type);
    values.readPlain(sink.bytes(), 0, sink.size(), 1);
    return values;
  }
}

package dev.screed.columnar;

import dev.screed.table.Limits;
import java.io.ByteArrayInputStream;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Reads Parquet's structures. Its own reader would allocate up to 100 MB on a corrupt length. */
final class Thrift {
  private Thrift() {}

  /** No list or string is taken to be longer than the bytes that are left. */
  static <T extends TBase<?, ?>> T read(T empty, ByteArrayInputStream in, String what) {
    try {
      TConfiguration limits =
          TConfiguration.custom().setMaxMessageSize(Limits.LARGEST_FOOTER).build();
      empty.read(
          new TCompactProtocol(new TIOStreamTransport(limits, in), in.available(), in.available()));
      return empty;
    } catch (TException | RuntimeException | StackOverflowError e) {
      throw Damage.of(what + " cannot be read");
    }
  }
}

package dev.screed.transforms;

import dev.screed.table.RecordCodec;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CustomCoder;
import org.jspecify.annotations.Nullable;

/**
 * A record that travels encoded, and is decoded only where it is used. The direct runner decodes
 * and encodes an element several times over on its way through a shuffle or into a side input.
 */
final class Packed<R extends Record> {
  private final Class<R> type;
  private final byte[] bytes;
  private volatile @Nullable R kept;

  private Packed(Class<R> type, byte[] bytes) {
    this.type = type;
    this.bytes = bytes;
  }

  static <R extends Record> Packed<R> of(Class<R> type, R value) {
    return new Packed<>(type, RecordCodec.toArray(value));
  }

  static <R extends Record> Coder<Packed<R>> coder(Class<R> type) {
    return new PackedCoder<>(type);
  }

  R unpack() {
    return RecordCodec.fromArray(type, bytes);
  }

  /** For a side input, which a runner may show to many bundles. It is unpacked once. */
  R unpackOnce() {
    R value = kept;
    if (value == null) {
      value = unpack();
      kept = value;
    }
    return value;
  }

  private static final class PackedCoder<R extends Record> extends CustomCoder<Packed<R>> {
    private static final long serialVersionUID = 1L;

    private final Class<R> type;

    PackedCoder(Class<R> type) {
      this.type = type;
    }

    @Override
    public void encode(Packed<R> value, OutputStream out) throws IOException {
      ByteArrayCoder.of().encode(value.bytes, out);
    }

    @Override
    public Packed<R> decode(InputStream in) throws IOException {
      return new Packed<>(type, ByteArrayCoder.of().decode(in));
    }

    @Override
    public void verifyDeterministic() {}

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof PackedCoder<?> that && type.equals(that.type);
    }

    @Override
    public int hashCode() {
      return type.getName().hashCode();
    }
  }
}

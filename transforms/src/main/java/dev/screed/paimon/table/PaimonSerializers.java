package dev.screed.paimon.table;

import dev.screed.serde.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.commons.io.function.Uncheck;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataFileMetaSerializer;
import org.apache.paimon.utils.ObjectSerializer;

/**
 * Paimon's file descriptions as bytes for the pipeline. Paimon's own form is mostly zeros, so each
 * eight bytes become a mask and those that are not zero. That halves a large listing's memory.
 */
public final class PaimonSerializers {
  // Paimon's serializers are costly to make, and keep a buffer.
  private static final ThreadLocal<DataFileMetaSerializer> FILES =
      ThreadLocal.withInitial(DataFileMetaSerializer::new);

  private PaimonSerializers() {}

  public static Bytes pack(DataFileMeta file) {
    return pack(FILES.get(), file);
  }

  public static DataFileMeta dataFile(Bytes packed) {
    return unpack(FILES.get(), packed);
  }

  private static <T> Bytes pack(ObjectSerializer<T> serializer, T value) {
    byte[] plain = Uncheck.apply(serializer::serializeToBytes, value);
    ByteBuffer out =
        ByteBuffer.allocate(Integer.BYTES + plain.length + plain.length / 8 + 1)
            .putInt(plain.length);
    byte[] packed = out.array();
    int size = out.position();
    for (int word = 0; word < plain.length; word += 8) {
      int mask = size++;
      for (int i = word; i < Math.min(word + 8, plain.length); i++) {
        if (plain[i] != 0) {
          packed[mask] |= (byte) (1 << (i - word));
          packed[size++] = plain[i];
        }
      }
    }
    return Bytes.wrap(Arrays.copyOf(packed, size));
  }

  private static <T> T unpack(ObjectSerializer<T> serializer, Bytes packed) {
    ByteBuffer in = packed.toBuffer();
    byte[] plain = new byte[in.getInt()];
    for (int word = 0; word < plain.length; word += 8) {
      for (int mask = in.get() & 0xFF; mask != 0; mask &= mask - 1) {
        plain[word + Integer.numberOfTrailingZeros(mask)] = in.get();
      }
    }
    return Uncheck.apply(serializer::deserializeFromBytes, plain);
  }
}

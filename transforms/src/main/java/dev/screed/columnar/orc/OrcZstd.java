package dev.screed.columnar.orc;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.Zstd;
import java.nio.ByteBuffer;
import org.apache.orc.CompressionCodec;
import org.apache.orc.CompressionKind;
import org.apache.orc.impl.OrcCodecPool;
import org.jspecify.annotations.Nullable;

/** The native zstd for ORC's readers and writers, whose own is in Java and takes twice as long. */
public final class OrcZstd implements CompressionCodec {
  /** ORC's later versions use it too. Their files are about as small as with level 3. */
  public static final int LEVEL = 1;

  private static final Options NO_OPTIONS =
      new Options() {
        @Override
        public Options copy() {
          return this;
        }

        @Override
        public Options setSpeed(SpeedModifier speed) {
          return this;
        }

        @Override
        public Options setData(DataKind data) {
          return this;
        }
      };

  /** It holds no state, so all files share it. */
  private static final OrcZstd CODEC = new OrcZstd(LEVEL);

  private final int level;

  public OrcZstd(int level) {
    this.level = level;
  }

  /** Call it before a file is opened. ORC takes the codec that was last put into its pool. */
  public static void offer() {
    CODEC.close();
  }

  @Override
  public boolean compress(
      ByteBuffer in, ByteBuffer out, @Nullable ByteBuffer overflow, Options options) {
    byte[] packed = new byte[(int) Zstd.compressBound(in.remaining())];
    int length =
        (int)
            Zstd.compressByteArray(
                packed,
                0,
                packed.length,
                in.array(),
                in.arrayOffset() + in.position(),
                in.remaining(),
                level,
                /* checksumFlag= */ true);
    if (length >= in.remaining()) {
      return false;
    }
    int fitting = Math.min(length, out.remaining());
    out.put(packed, 0, fitting);
    if (fitting < length) {
      requireNonNull(overflow).put(packed, fitting, length - fitting);
    }
    return true;
  }

  @Override
  public void decompress(ByteBuffer in, ByteBuffer out) {
    long length =
        Zstd.decompressByteArray(
            out.array(),
            out.arrayOffset() + out.position(),
            out.remaining(),
            in.array(),
            in.arrayOffset() + in.position(),
            in.remaining());
    out.position(out.position() + (int) length).flip();
  }

  @Override
  public Options getDefaultOptions() {
    return NO_OPTIONS;
  }

  @Override
  public CompressionKind getKind() {
    return CompressionKind.ZSTD;
  }

  @Override
  public void reset() {}

  @Override
  public void destroy() {}

  @Override
  public void close() {
    OrcCodecPool.returnCodec(getKind(), this);
  }
}

package dev.screed.columnar.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import dev.screed.error.FileDamage;
import dev.screed.memory.ByteSink;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** Compresses and decompresses whole pages. One writer's thread uses it. */
public final class PageCompression implements AutoCloseable {
  private static final int ZSTD_DEFAULT_LEVEL = 3;
  private static final int ZSTD_QUICK_LEVEL = 1;
  private static final int GZIP_BUFFER_BYTES = 16 << 10;

  private final CompressionCodecName codec;
  private final CodecFactory library;
  private final int gzipLevel;
  private final int zstdLevel;

  // The library's codecs set up a stream and a native context for every page; these are kept.
  private final ZstdCompressCtx zstdOut = new ZstdCompressCtx();
  private final ZstdCompressCtx zstdQuick = new ZstdCompressCtx().setLevel(ZSTD_QUICK_LEVEL);
  private final ZstdDecompressCtx zstdIn = new ZstdDecompressCtx();

  PageCompression(ParquetLayout layout) {
    this.codec = layout.codecName();
    Integer level = layout.level();
    this.zstdLevel =
        level != null && codec == CompressionCodecName.ZSTD ? level : ZSTD_DEFAULT_LEVEL;
    zstdOut.setLevel(zstdLevel);
    this.gzipLevel =
        level != null && level >= 0 && level <= Deflater.BEST_COMPRESSION
            ? level
            : Deflater.DEFAULT_COMPRESSION;
    this.library = new CodecFactory(new Configuration(false), 0);
  }

  /** Appends the compressed form of {@code from} to {@code out}. */
  public void compress(ByteSink from, ByteSink out) throws IOException {
    switch (codec) {
      case UNCOMPRESSED -> out.write(from.bytes(), 0, from.size());
      case ZSTD -> zstd(zstdOut, from, out);
      case SNAPPY -> {
        int at = out.extend(Snappy.maxCompressedLength(from.size()));
        out.truncate(at + Snappy.compress(from.bytes(), 0, from.size(), out.bytes(), at));
      }
      case GZIP -> gzip(from, out);
      default -> {
        BytesInput compressed =
            library.getCompressor(codec).compress(BytesInput.from(from.bytes(), 0, from.size()));
        copy(compressed, (int) compressed.size(), out);
      }
    }
  }

  /** Whether {@link #compressQuickly} differs from {@link #compress}. */
  public boolean hasQuickerLevel() {
    return codec == CompressionCodecName.ZSTD && zstdLevel > ZSTD_QUICK_LEVEL;
  }

  /** Only where it {@link #hasQuickerLevel}. */
  public void compressQuickly(ByteSink from, ByteSink out) {
    zstd(zstdQuick, from, out);
  }

  private static void zstd(ZstdCompressCtx context, ByteSink from, ByteSink out) {
    int bound = (int) Zstd.compressBound(from.size());
    int at = out.extend(bound);
    out.truncate(
        at + context.compressByteArray(out.bytes(), at, bound, from.bytes(), 0, from.size()));
  }

  /** Hadoop's codec pools its compressors for the whole JVM, and knows only some levels. */
  private void gzip(ByteSink from, ByteSink out) throws IOException {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (GZIPOutputStream gzip =
        new GZIPOutputStream(compressed, GZIP_BUFFER_BYTES) {
          {
            def.setLevel(gzipLevel);
          }
        }) {
      gzip.write(from.bytes(), 0, from.size());
    }
    out.write(compressed.toByteArray(), 0, compressed.size());
  }

  /** Appends exactly {@code size} decompressed bytes to {@code out}. */
  public void decompress(
      CompressionCodecName with, byte[] bytes, int offset, int length, int size, ByteSink out)
      throws IOException {
    if (size == 0) {
      return;
    }
    switch (with) {
      case UNCOMPRESSED -> {
        checkSize(length == size);
        out.write(bytes, offset, length);
      }
      case ZSTD -> {
        int at = out.extend(size);
        checkSize(zstdIn.decompressByteArray(out.bytes(), at, size, bytes, offset, length) == size);
      }
      case SNAPPY -> {
        // Snappy writes as many bytes as the page claims, so the claim is checked first.
        checkSize(Snappy.uncompressedLength(bytes, offset, length) == size);
        int at = out.extend(size);
        Snappy.uncompress(bytes, offset, length, out.bytes(), at);
      }
      case GZIP -> gunzip(bytes, offset, length, size, out);
      default -> {
        BytesInput stored = BytesInput.from(bytes, offset, length);
        copy(library.getDecompressor(with).decompress(stored, size), size, out);
      }
    }
  }

  /** It reads to the end, where gzip's own checksum is. */
  private static void gunzip(byte[] bytes, int offset, int length, int size, ByteSink out) {
    int at = out.extend(size);
    try (InputStream gzip =
        new GZIPInputStream(new ByteArrayInputStream(bytes, offset, length), GZIP_BUFFER_BYTES)) {
      checkSize(gzip.readNBytes(out.bytes(), at, size) == size && gzip.read() < 0);
    } catch (IOException e) {
      throw FileDamage.of("a page cannot be decompressed");
    }
  }

  public ZstdDecompressCtx zstd() {
    return zstdIn;
  }

  public static void copy(BytesInput from, int size, ByteSink out) throws IOException {
    int at = out.extend(size);
    checkSize(from.toInputStream().readNBytes(out.bytes(), at, size) == size);
  }

  private static void checkSize(boolean right) {
    FileDamage.check(right, "a page has the wrong size");
  }

  @Override
  public void close() {
    zstdOut.close();
    zstdQuick.close();
    zstdIn.close();
    library.release();
  }
}

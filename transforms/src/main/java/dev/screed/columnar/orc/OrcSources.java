package dev.screed.columnar.orc;

import dev.screed.io.SeekableSource;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.util.StreamWrapperFileSystem;

/** Opens ORC's own reader on a {@link SeekableSource}. */
public final class OrcSources {
  private OrcSources() {}

  public static Reader open(SeekableSource source, Configuration configuration) throws IOException {
    return open(source, configuration, OrcConf.PROLEPTIC_GREGORIAN.getBoolean(configuration));
  }

  /** {@code proleptic} is the calendar that dates and timestamps are returned in. */
  public static Reader open(SeekableSource source, Configuration configuration, boolean proleptic)
      throws IOException {
    OrcZstd.offer();
    Path path = new Path("input.orc");
    StreamWrapperFileSystem files =
        new StreamWrapperFileSystem(
            new FSDataInputStream(new SourceStream(source)), path, source.length(), configuration);
    return OrcFile.createReader(
        path,
        OrcFile.readerOptions(configuration)
            .filesystem(files)
            .maxLength(source.length())
            .convertToProlepticGregorian(proleptic)
            .useUTCTimestamp(true));
  }

  /**
   * Where a vector that the reader has filled holds a row. The reader takes 0 and -0 for one
   * repeating value, but stores each.
   */
  public static int positionIn(ColumnVector vector, int row) {
    return vector.isRepeating && !(vector.noNulls && vector instanceof DoubleColumnVector)
        ? 0
        : row;
  }

  /** A source as the stream that Hadoop's readers want. Closing it leaves the source open. */
  public static FSInputStream stream(SeekableSource source) {
    return new SourceStream(source);
  }

  private static final class SourceStream extends FSInputStream {
    private final SeekableSource source;
    private long position;

    SourceStream(SeekableSource source) {
      this.source = source;
    }

    @Override
    public void seek(long to) {
      position = to;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int wanted) throws IOException {
      int count = (int) Math.min(wanted, source.length() - position);
      if (count <= 0) {
        return wanted == 0 ? 0 : -1;
      }
      source.readFully(position, into, offset, count);
      position += count;
      return count;
    }
  }
}

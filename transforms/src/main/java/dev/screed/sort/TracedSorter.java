package dev.screed.sort;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import dev.screed.memory.ByteArrays;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.stream.LongStream;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.roaringbitmap.longlong.Roaring64Bitmap;

/**
 * Tells where a sort has put each row. A row carries its number at its end, where those who unpack
 * it do not look.
 */
public final class TracedSorter implements Sorter {
  private final Sorter sorter;
  private byte[] numbered = new byte[0];
  private long rows;

  public TracedSorter(Sorter sorter) {
    this.sorter = sorter;
  }

  @Override
  public void add(BinaryKey key, byte[] row, int offset, int length) throws IOException {
    if (numbered.length < length + Long.BYTES) {
      numbered = new byte[length + Long.BYTES];
    }
    System.arraycopy(row, offset, numbered, 0, length);
    ByteArrays.putLong(numbered, length, rows++);
    sorter.add(key, numbered, 0, length + Long.BYTES);
  }

  @Override
  public boolean cameInRuns(int runs) {
    return sorter.cameInRuns(runs);
  }

  @Override
  public EntryCursor sorted() throws IOException {
    return sorter.sorted();
  }

  /**
   * For each row in its sorted order, the step from the number of the one before. Closes {@code
   * file}.
   */
  public void writeTrace(OutputStream file) throws IOException {
    try (OutputStream out = new ZstdOutputStream(file, 1).setChecksum(true)) {
      BinaryEncoder steps = EncoderFactory.get().binaryEncoder(out, null);
      long last = 0;
      for (EntryCursor row = sorted(); row.next(); ) {
        long number =
            ByteArrays.getLong(row.bytes(), row.rowStart() + row.rowLength() - Long.BYTES);
        steps.writeLong(number - last);
        last = number;
      }
      steps.flush();
    }
  }

  /** Where the rows of these numbers lie after the sort, in rising order. Closes {@code trace}. */
  public static long[] placesOf(Roaring64Bitmap numbers, InputStream trace) throws IOException {
    LongStream.Builder places = LongStream.builder();
    try (InputStream in = new ZstdInputStream(trace)) {
      BinaryDecoder steps = DecoderFactory.get().binaryDecoder(in, null);
      for (long place = 0, number = 0; !steps.isEnd(); place++) {
        number += steps.readLong();
        if (numbers.contains(number)) {
          places.add(place);
        }
      }
    }
    return places.build().toArray();
  }

  @Override
  public void close() throws IOException {
    sorter.close();
  }
}

package dev.screed.columnar;

import dev.screed.table.DataFormat;
import dev.screed.table.FilePart;
import dev.screed.table.LiveFile;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Estimates what a table's files will come to. Avro's bytes say little about Parquet's, so the
 * start of the table's first Avro file of any size is really transcoded, into nothing.
 */
public final class OutputEstimate {
  private static final Logger LOG = LoggerFactory.getLogger(OutputEstimate.class);
  private static final long SMALLEST_SAMPLE = 16 << 10;
  private static final long LARGEST_SAMPLE = 2 << 20;

  /** Returns the bytes of column data that a part comes to: see {@link ColumnarRewrite#sample}. */
  public interface Sampler {
    long columnBytes(FilePart part) throws IOException;
  }

  private boolean sampled;
  private double avroRatio = 1;

  /** The file with its {@code outputBytes} set. */
  public LiveFile of(LiveFile file, DataFormat output, Sampler sampler) {
    boolean converted = file.format() == DataFormat.AVRO && output != DataFormat.AVRO;
    if (converted && !sampled && file.bytes() >= SMALLEST_SAMPLE && !file.hasDeletes()) {
      sampled = true;
      FilePart part = new FilePart(file, 0, Math.min(file.bytes(), LARGEST_SAMPLE));
      try {
        avroRatio = (double) sampler.columnBytes(part) / part.bytes();
      } catch (IOException | RuntimeException e) {
        // If the file is damaged, its own group will say so.
        LOG.info("Cannot sample {}", file.location(), e);
      }
    }
    double surviving = 1 - (double) file.deletedRows() / Math.max(1, file.rows());
    return file.withOutputBytes(Math.round(file.bytes() * surviving * (converted ? avroRatio : 1)));
  }
}

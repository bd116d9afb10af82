package dev.screed.columnar;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** One output file, between its first row group and its footer. */
final class OpenParquetFile {
  private static final int BUFFER_BYTES = 256 << 10;

  private final List<WrittenFile.Column> totals = new ArrayList<>();
  private final Destination destination;
  private final ParquetLayout layout;
  private final Counting stream;
  private final ParquetFileWriter writer;
  private long rows;

  OpenParquetFile(Destination destination, ParquetLayout layout) throws IOException {
    this.destination = destination;
    this.layout = layout;
    this.stream = new Counting(new BufferedOutputStream(destination.stream(), BUFFER_BYTES));
    this.writer =
        new ParquetFileWriter(
            stream,
            layout.schema(),
            ParquetFileWriter.Mode.CREATE,
            layout.rowGroupBytes(),
            0,
            null,
            layout.properties());
    writer.start();
  }

  long bytes() {
    return stream.getPos();
  }

  void writeRowGroup(long rowCount, List<ChunkWriter> columns) throws IOException {
    writer.startBlock(rowCount);
    for (int i = 0; i < columns.size(); i++) {
      WrittenFile.Column chunk = columns.get(i).writeTo(writer);
      if (rows == 0) {
        totals.add(chunk);
      } else {
        chunk.statistics().mergeStatistics(totals.get(i).statistics());
        totals.set(
            i, new WrittenFile.Column(totals.get(i).values() + chunk.values(), chunk.statistics()));
      }
    }
    writer.endBlock();
    rows += rowCount;
  }

  WrittenFile finish() throws IOException {
    writer.end(layout.properties().getExtraMetaData());
    return new WrittenFile(destination.location(), bytes(), rows, writer.getFooter(), totals);
  }

  /** Lets go of the stream. Whoever named the file removes it. */
  void abandon() throws IOException {
    destination.stream().close();
  }

  /** The stream, and the one-shot file that parquet-java wants to create it from. */
  static final class Counting extends PositionOutputStream implements OutputFile {
    private final OutputStream out;
    private long position;

    Counting(OutputStream out) {
      this.out = out;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
      out.write(bytes, offset, count);
      position += count;
    }

    @Override
    public void close() throws IOException {
      out.close();
    }

    @Override
    public PositionOutputStream create(long blockSizeHint) {
      return this;
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSizeHint) {
      return this;
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}

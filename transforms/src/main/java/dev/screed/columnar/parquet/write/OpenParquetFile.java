package dev.screed.columnar.parquet.write;

import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.io.OutputDestination;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.ParquetFileWriter;

/** One output file, between its first row group and its footer. */
final class OpenParquetFile {
  private final List<WrittenParquetFile.Column> totals = new ArrayList<>();
  private final OutputDestination destination;
  private final ParquetLayout layout;
  private final List<ColumnDescriptor> stored;
  private final ParquetFileStream stream;
  private final ParquetFileWriter writer;
  private long rows;

  OpenParquetFile(OutputDestination destination, ParquetLayout layout) throws IOException {
    this.destination = destination;
    this.layout = layout;
    this.stored = layout.fileSchema().getColumns();
    this.stream = new ParquetFileStream(destination.stream(), layout.footerEdit(), false);
    this.writer =
        new ParquetFileWriter(
            stream,
            layout.fileSchema(),
            ParquetFileWriter.Mode.CREATE,
            layout.rowGroupBytes(),
            0,
            null,
            layout.properties());
    writer.start();
  }

  long bytes() {
    return stream.bytes();
  }

  void writeRowGroup(long rowCount, List<ChunkWriter> columns) throws IOException {
    writer.startBlock(rowCount);
    int twins = layout.twins().size();
    for (int i = 0; i < stored.size(); i++) {
      ChunkWriter source = columns.get(i < twins ? layout.twins().get(i).leaf() : i - twins);
      WrittenParquetFile.Column chunk = source.writeTo(writer, stored.get(i));
      if (rows == 0) {
        totals.add(chunk);
      } else {
        chunk.statistics().mergeStatistics(totals.get(i).statistics());
        long values = totals.get(i).values() + chunk.values();
        totals.set(i, new WrittenParquetFile.Column(values, chunk.statistics()));
      }
    }
    writer.endBlock();
    columns.forEach(ChunkWriter::startChunk);
    rows += rowCount;
  }

  WrittenParquetFile finish() throws IOException {
    stream.expectFooter();
    writer.end(layout.properties().getExtraMetaData());
    return new WrittenParquetFile(
        destination.location(), bytes(), rows, writer.getFooter(), totals);
  }

  /** Lets go of the stream. Whoever named the file removes it. */
  void abandon() throws IOException {
    destination.stream().close();
  }
}

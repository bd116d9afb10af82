package dev.screed.rewrite;

import dev.screed.columnar.parquet.write.ParquetFiles;
import dev.screed.columnar.parquet.write.WrittenParquetFile;
import dev.screed.config.SizeRules;
import dev.screed.io.OutputDestination;
import dev.screed.model.FilePart;
import dev.screed.model.NewFile;
import dev.screed.serde.Bytes;
import dev.screed.spi.WriterContext;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.parquet.hadoop.metadata.BlockMetaData;

/** Transcodes a part of a file into nothing, to learn what it comes to. */
public final class OutputSample {
  private OutputSample() {}

  /** The bytes of column data that a part comes to. Nothing is stored. */
  public static <R> long columnBytes(RewriteSupport<R> kind, FilePart part) throws IOException {
    ParquetFiles nowhere =
        new ParquetFiles() {
          @Override
          public OutputDestination newDestination() {
            return new OutputDestination("", OutputStream.nullOutputStream());
          }

          @Override
          public NewFile describe(WrittenParquetFile file) {
            List<BlockMetaData> groups = file.footer().getBlocks();
            long columns = groups.stream().mapToLong(BlockMetaData::getCompressedSize).sum();
            return new NewFile("", DataFormat.PARQUET, columns, file.rows(), Bytes.EMPTY);
          }
        };
    SizeRules sizes = SizeRules.of(kind.layout().rowGroupBytes());
    RewriteJob<R> job = new RewriteJob<>(kind, List.of(part), sizes, WriterContext.DETACHED);
    return ColumnarRewrite.run(job, kind.layout(), nowhere).files().stream()
        .mapToLong(NewFile::bytes)
        .sum();
  }
}

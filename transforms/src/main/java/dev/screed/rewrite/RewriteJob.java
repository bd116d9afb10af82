package dev.screed.rewrite;

import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.write.OutputSizeForecast;
import dev.screed.columnar.parquet.write.ParquetFiles;
import dev.screed.columnar.parquet.write.ParquetOutput;
import dev.screed.config.SizeRules;
import dev.screed.error.Failure;
import dev.screed.model.FilePart;
import dev.screed.spi.WriterContext;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;

/** Some parts that become one series of evenly sized outputs. */
public record RewriteJob<R>(
    RewriteInputs<R> inputs, List<FilePart> parts, SizeRules sizes, WriterContext context) {
  OutputSizeForecast newForecast() {
    return new OutputSizeForecast(parts, context.meter());
  }

  ParquetOutput newOutput(
      ParquetLayout layout,
      OutputSizeForecast forecast,
      ColumnWorkspace workspace,
      ParquetFiles files) {
    return new ParquetOutput(layout, sizes, context.memory(), forecast, workspace, files);
  }

  /** Tells {@code counts} of each part, and names the part in any failure. */
  void forEachPart(OutputSizeForecast counts, IOConsumer<FilePart> step) {
    for (FilePart part : parts) {
      try {
        counts.startPart(part);
        step.accept(part);
        counts.endPart(part);
      } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError e) {
        throw Failure.rewriting(part.file().location(), e);
      }
    }
  }
}

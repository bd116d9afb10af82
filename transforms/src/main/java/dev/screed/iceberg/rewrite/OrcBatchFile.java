package dev.screed.iceberg.rewrite;

import static org.apache.iceberg.TableProperties.ORC_WRITE_BATCH_SIZE;

import dev.screed.columnar.orc.OrcZstd;
import dev.screed.columnar.parquet.write.WrittenParquetFile;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.model.NewFile;
import dev.screed.rewrite.OrcRewrite;
import dev.screed.rewrite.RowFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.orc.OrcRowWriter;
import org.apache.iceberg.orc.OrcValueWriter;
import org.apache.orc.OrcConf;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;

/** An output that Iceberg's own ORC appender writes, from batches in place of records. */
final class OrcBatchFile implements RowFile<OrcRewrite.Rows> {
  private static final int BATCH_BYTES = 8 << 20;

  /** The floating-point columns, by leaf. */
  private final Map<Integer, WrittenParquetFile.Column> floats = new HashMap<>();

  private final IcebergOutputs outputs;
  private final OutputFile file;
  private final FileAppender<OrcRewrite.Rows> appender;

  OrcBatchFile(IcebergTableView view, IcebergOutputs outputs, double bytesPerRow) {
    List<ColumnDescriptor> leaves = view.parquetLayout().schema().getColumns();
    for (int leaf = 0; leaf < leaves.size(); leaf++) {
      Statistics<?> statistics = Statistics.createStats(leaves.get(leaf).getPrimitiveType());
      if (statistics.isNanCountSet()) {
        floats.put(leaf, new WrittenParquetFile.Column(0, statistics));
      }
    }
    this.outputs = outputs;
    this.file = outputs.create().encryptingOutputFile();
    OrcZstd.offer();
    this.appender =
        ORC.write(file)
            .schema(view.schema())
            .setAll(view.state().properties())
            .setAll(batchLimits(bytesPerRow))
            .metricsConfig(view.metrics())
            .createWriterFunc((schema, orc) -> new BatchWriter())
            .build();
  }

  /** Iceberg gathers 1,024 rows for ORC, which looks at its memory only every 5,000. */
  private static Map<String, String> batchLimits(double bytesPerRow) {
    long rows = 1 + (long) (BATCH_BYTES / bytesPerRow);
    String limit = Long.toString(rows);
    return rows >= VectorizedRowBatch.DEFAULT_SIZE
        ? Map.of()
        : Map.of(ORC_WRITE_BATCH_SIZE, limit, OrcConf.ROWS_BETWEEN_CHECKS.getAttribute(), limit);
  }

  @Override
  public void write(OrcRewrite.Rows rows) {
    floats.replaceAll((leaf, totals) -> rows.addTo(totals, leaf));
    while (!rows.isEmpty()) {
      appender.add(rows);
    }
  }

  @Override
  public long estimatedBytes() {
    return appender.length();
  }

  @Override
  public NewFile finish() throws IOException {
    appender.close();
    return outputs.describe(
        file.location(), appender.length(), appender.metrics(), appender.splitOffsets());
  }

  private final class BatchWriter implements OrcRowWriter<OrcRewrite.Rows> {
    @Override
    public void write(OrcRewrite.Rows rows, VectorizedRowBatch batch) {
      rows.moveTo(batch);
    }

    @Override
    public List<OrcValueWriter<?>> writers() {
      return List.of();
    }

    @Override
    public Stream<FieldMetrics<?>> metrics() {
      return floats.values().stream().flatMap(IcebergOutputs::floatMetrics);
    }
  }
}

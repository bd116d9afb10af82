package dev.screed.paimon.append;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.orc.copy.WrittenOrcFile;
import dev.screed.columnar.parquet.write.WrittenParquetFile;
import dev.screed.io.OutputDestination;
import dev.screed.model.FilePart;
import dev.screed.model.NewFile;
import dev.screed.paimon.format.ColumnStatistics;
import dev.screed.paimon.format.OrcBundleWriters;
import dev.screed.paimon.io.CreatedFiles;
import dev.screed.paimon.io.MeasuredFile;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.rewrite.RewriteSupport;
import dev.screed.rewrite.RowFile;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FormatWriterFactory;
import org.apache.paimon.format.SimpleColStats;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.BundleRecords;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataFilePathFactory;
import org.apache.paimon.io.FileWriterContext;
import org.apache.paimon.io.RollingFileWriter;
import org.apache.paimon.io.RowDataFileWriter;
import org.apache.paimon.io.SimpleStatsProducer;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.statistics.SimpleColStatsCollector;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.stats.SimpleStatsConverter;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.LongCounter;
import org.apache.paimon.utils.Pair;
import org.apache.paimon.utils.StatsCollectorFactories;
import org.jspecify.annotations.Nullable;

/** Makes the outputs of one run of an append table's files, described as Paimon's writer would. */
final class AppendOutputs implements RewriteSupport.Outputs<InternalRow> {
  private final PaimonTableView view;
  private final CoreOptions options;
  private final CreatedFiles created;
  private final DataFilePathFactory paths;
  private final RowType type;
  private final FileFormat format;
  private final SimpleColStatsCollector.Factory[] statistics;
  private final double inputBytesPerRow;

  /** Numbers the rows on from the first input's, which keeps the outputs in its place. */
  private long nextSequence;

  AppendOutputs(
      PaimonTableView view, PaimonBucket bucket, CreatedFiles created, List<FilePart> run) {
    this.view = view;
    this.options = view.options();
    this.created = created;
    this.paths = bucket.paths(view.table());
    this.type = view.writeType();
    this.format = FileFormat.fileFormat(options);
    this.statistics =
        StatsCollectorFactories.createStatsFactories(
            options.statsMode(), options, type.getFieldNames());
    this.inputBytesPerRow =
        (double) run.stream().mapToLong(FilePart::bytes).sum()
            / Math.max(1, run.stream().mapToLong(part -> part.file().rows()).sum());
    this.nextSequence = PaimonFileHandle.metaOf(run.get(0).file()).minSequenceNumber();
  }

  @Override
  public RowFile<InternalRow> newRowFile() {
    return fileOf(newWriter(format.createWriterFactory(type)));
  }

  /** An ORC file that takes its reader's batches. */
  RowFile<BundleRecords> newBundleFile() {
    RowDataFileWriter writer = newWriter(new OrcBundleWriters(options, type));
    RowFile<InternalRow> file = fileOf(writer);
    return new RowFile<>() {
      @Override
      public void write(BundleRecords rows) throws IOException {
        writer.writeBundle(rows);
      }

      @Override
      public long estimatedBytes() {
        return file.estimatedBytes();
      }

      @Override
      public NewFile finish() throws IOException {
        return file.finish();
      }
    };
  }

  private RowDataFileWriter newWriter(FormatWriterFactory writers) {
    return new RowDataFileWriter(
        created,
        new FileWriterContext(
            writers,
            RollingFileWriter.createStatsProducer(format, type, statistics),
            options.fileCompression()),
        paths.newPath(),
        type,
        view.table().schema().id(),
        () -> new LongCounter(nextSequence),
        options.indexColumnsOptions(),
        FileSource.COMPACT,
        /* asyncFileWrite= */ false,
        options.statsDenseStore(),
        paths.isExternalPath(),
        writtenColumns(),
        null,
        null);
  }

  private RowFile<InternalRow> fileOf(RowDataFileWriter writer) {
    return new MeasuredFile() {
      @Override
      public void write(InternalRow row) throws IOException {
        writer.write(row);
      }

      /** Paimon's figure for an ORC file follows its buffers, and not the rows in them. */
      @Override
      public long estimatedBytes() {
        return view.outputFormat() == DataFormat.ORC
            ? Math.round(writer.recordCount() * inputBytesPerRow)
            : super.estimatedBytes();
      }

      @Override
      public boolean hasReached(long bytes) throws IOException {
        return writer.reachTargetSize(true, bytes);
      }

      @Override
      public NewFile finish() throws IOException {
        writer.close();
        return finished(writer.result());
      }
    };
  }

  @Override
  public OutputDestination newDestination() {
    return created.destination(paths.newPath());
  }

  @Override
  public NewFile describe(WrittenParquetFile file) {
    ColumnStatistics columns = new ColumnStatistics(file);
    SimpleColStats sequences =
        options.rowTrackingEnabled()
            ? columns.of(SpecialFields.SEQUENCE_NUMBER)
            : nextSequences(file.rows());
    return describe(
        file.location(), file.bytes(), file.rows(), columns.recorded(type, options), sequences);
  }

  @Override
  public NewFile describe(WrittenOrcFile file) throws IOException {
    SimpleStatsProducer producer = RollingFileWriter.createStatsProducer(format, type, statistics);
    SimpleColStats[] columns =
        producer.isStatsDisabled()
            ? Collections.nCopies(statistics.length, SimpleColStats.NONE)
                .toArray(SimpleColStats[]::new)
            : producer.extract(created, new Path(file.location()), file.bytes());
    return describe(
        file.location(), file.bytes(), file.rows(), columns, nextSequences(file.rows()));
  }

  private SimpleColStats nextSequences(long rows) {
    return new SimpleColStats(nextSequence, nextSequence + rows - 1, 0L);
  }

  private NewFile describe(
      String location, long bytes, long rows, SimpleColStats[] columns, SimpleColStats sequences) {
    Pair<List<String>, SimpleStats> stored =
        new SimpleStatsConverter(type, options.statsDenseStore()).toBinary(columns);
    return finished(
        DataFileMeta.forAppend(
            new Path(location).getName(),
            bytes,
            rows,
            stored.getRight(),
            (Long) requireNonNull(sequences.min()),
            (Long) requireNonNull(sequences.max()),
            view.table().schema().id(),
            List.of(),
            null,
            FileSource.COMPACT,
            stored.getLeft(),
            paths.isExternalPath() ? location : null,
            null,
            writtenColumns()));
  }

  private NewFile finished(DataFileMeta file) {
    nextSequence += file.rowCount();
    return PaimonFileHandle.describe(file, paths);
  }

  private @Nullable List<String> writtenColumns() {
    return options.rowTrackingEnabled() ? type.getFieldNames() : null;
  }
}

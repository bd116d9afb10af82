package dev.screed.directory.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.columnar.orc.OrcVectors;
import dev.screed.columnar.orc.OrcZstd;
import dev.screed.columnar.orc.copy.OrcLayout;
import dev.screed.config.OutputCodec;
import dev.screed.directory.format.OutputTarget.RowWriter;
import dev.screed.directory.metadata.TypeAttributes;
import dev.screed.directory.schema.DataType.Struct;
import dev.screed.directory.schema.OrcTypes;
import dev.screed.io.Stores;
import dev.screed.memory.MemoryBudget;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.TimeZone;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.impl.PhysicalFsWriter;
import org.apache.orc.impl.WriterImpl;
import org.apache.orc.impl.writer.WriterEncryptionVariant;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DateColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/** Writes rows with ORC's own writer. */
final class OrcRowWriter {
  /** A batch of large values ends early, so that it does not fill the heap. */
  private static final long BATCH_BYTES = 8 << 20;

  private final FSDataOutputStream counted;
  private final Struct schema;
  private final OrcValues values;
  private final Writer writer;
  private final VectorizedRowBatch batch;
  private long batchBytes;
  private long stripeBytes;
  private long flushed;

  static RowWriter open(
      FSDataOutputStream stream, OutputTarget target, OutputCodec codec, MemoryBudget memory)
      throws IOException {
    OrcRowWriter writer = new OrcRowWriter(stream, target, layout(target, codec, memory));
    return new RowWriter(writer::write, writer::estimatedBytes, writer::close);
  }

  static OrcLayout layout(OutputTarget target, OutputCodec codec, MemoryBudget memory) {
    TypeDescription type = OrcTypes.write(target.schema());
    TypeAttributes.ofRows(target.inputs.values()).forEach(type::setAttribute);
    return new OrcLayout(
        type,
        OrcLayout.codecNamed(codec.nameIn(DataFormat.ORC)),
        OrcZstd.LEVEL,
        memory.rowGroupBytes(OrcConf.STRIPE_SIZE.getLong(Stores.configuration())),
        TimeZone.getTimeZone(ZoneOffset.UTC),
        !target.hybridCalendar(),
        target.metadata);
  }

  private OrcRowWriter(FSDataOutputStream counted, OutputTarget target, OrcLayout layout)
      throws IOException {
    OrcZstd.offer();
    Configuration configuration = new Configuration(Stores.configuration());
    // By default it looks at its size every 5,000 rows, however large they are.
    OrcConf.ROWS_BETWEEN_CHECKS.setLong(configuration, 1);
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(configuration)
            .stripeSize(layout.stripeBytes())
            .bloomFilterColumns(OrcFooters.filterNames(target.extras.filtered()))
            .setSchema(layout.schema())
            .compress(layout.codec())
            .useUTCTimestamp(true)
            .setProlepticGregorian(layout.proleptic())
            .blockPadding(false);
    this.counted = counted;
    this.schema = target.schema();
    this.values = new OrcValues(target.hasLegacyDates());
    options.physicalWriter(new PhysicalFsWriter(counted, options, new WriterEncryptionVariant[0]));
    // The path only names the writer to ORC's memory manager.
    this.writer = new WriterImpl(null, new Path(UUID.randomUUID().toString()), options);
    this.batch = layout.schema().createRowBatch();
    Stream.of(batch.cols).forEach(vector -> setCalendar(vector, layout.proleptic()));
    layout.metadata().forEach((key, value) -> writer.addUserMetadata(key, UTF_8.encode(value)));
  }

  private void write(Object row) throws IOException {
    batchBytes += values.setAll(schema.members(), batch.cols, batch.size, row);
    if (++batch.size == batch.getMaxSize() || batchBytes >= BATCH_BYTES) {
      flush();
    }
  }

  /** ORC's own figure counts whole buffers, so the open stripe is taken at its raw size. */
  private long estimatedBytes() {
    return flushed + Math.min(stripeBytes, writer.estimateMemory()) + batchBytes;
  }

  private void close() throws IOException {
    try (writer) {
      flush();
    }
  }

  private void flush() throws IOException {
    writer.addRowBatch(batch);
    batch.reset();
    stripeBytes =
        counted.getPos() > flushed + OrcFile.MAGIC.length() ? 0 : stripeBytes + batchBytes;
    flushed = counted.getPos();
    batchBytes = 0;
  }

  /** The writer converts any vector whose calendar is not the file's. */
  private static void setCalendar(ColumnVector vector, boolean proleptic) {

    if (vector instanceof DateColumnVector dates) {
      dates.setUsingProlepticCalendar(proleptic);
    } else if (vector instanceof TimestampColumnVector times) {
      times.setUsingProlepticCalendar(proleptic).setIsUTC(true);
    }
    Stream.of(OrcVectors.children(vector)).forEach(child -> setCalendar(child, proleptic));
  }
}

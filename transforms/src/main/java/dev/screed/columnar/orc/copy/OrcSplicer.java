package dev.screed.columnar.orc.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.io.OutputDestination;
import dev.screed.serde.Bytes;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.Stream.Kind;
import org.apache.orc.OrcUtils;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.ColumnStatisticsImpl;
import org.apache.orc.protobuf.ByteString;
import org.apache.orc.protobuf.MessageLite;
import org.jspecify.annotations.Nullable;

/** Writes an ORC file whose stripes are each joined from many inputs' stripes. */
public final class OrcSplicer {
  private static final int WRITE_BYTES = 256 << 10;

  private final OrcLayout layout;
  private final Chunks chunks;
  private final String location;
  private final CountingOutputStream file;
  private final OrcProto.Footer.Builder footer = OrcProto.Footer.newBuilder();
  private final OrcProto.Metadata.Builder metadata = OrcProto.Metadata.newBuilder();
  private final Map<Integer, ColumnStatisticsImpl> statistics = new TreeMap<>();
  private final Map<Integer, DoubleSummaryStatistics> floatBounds = new HashMap<>();
  private @Nullable OutputStripe stripe;

  /** An input that failed has left the columns out of step. */
  private boolean broken;

  public OrcSplicer(OrcLayout layout, Chunks chunks, OutputDestination destination)
      throws IOException {
    this.layout = layout;
    this.chunks = chunks;
    this.location = destination.location();
    this.file =
        new CountingOutputStream(new BufferedOutputStream(destination.stream(), WRITE_BYTES));
    file.write(OrcFile.MAGIC.getBytes(UTF_8));
  }

  public void add(InputStripe input) throws IOException {
    broken = true;
    if (chunks.held() + input.information.getDataLength() > layout.stripeBytes()) {
      writeStripe();
    }
    OutputStripe open = stripe == null ? new OutputStripe(layout, chunks) : stripe;
    stripe = Unspliceable.ifFailing(() -> open.add(input));
    broken = false;
  }

  /** The open stripe counts as large as its inputs were. */
  public long estimatedBytes() {
    return file.getByteCount() + (stripe == null ? 0 : stripe.inputBytes);
  }

  /** Closes the file in any case. */
  public WrittenOrcFile finish() throws IOException {
    try (file) {
      Unspliceable.unless(!broken, "an earlier stripe has failed");
      writeStripe();
      footer.setContentLength(file.getByteCount());
      byte[] tail = tail();
      file.write(tail);
      List<Long> offsets =
          footer.getStripesList().stream().map(OrcProto.StripeInformation::getOffset).toList();
      return new WrittenOrcFile(
          location, file.getByteCount(), footer.getNumberOfRows(), offsets, Bytes.wrap(tail));
    }
  }

  private void writeStripe() throws IOException {
    if (stripe == null) {
      return;
    }
    List<SplicedColumn> columns = stripe.allColumns();
    OrcProto.StripeInformation.Builder place =
        footer.addStripesBuilder().setOffset(file.getByteCount()).setNumberOfRows(stripe.rows);
    footer.setNumberOfRows(footer.getNumberOfRows() + stripe.rows);
    stripe = null;
    OrcProto.StripeFooter.Builder own = OrcProto.StripeFooter.newBuilder();
    OrcProto.StripeStatistics.Builder summary = metadata.addStripeStatsBuilder();
    List<SplicedColumn.Finished> finished = new ArrayList<>();
    for (SplicedColumn column : columns) {
      SplicedColumn.Finished done = column.finish();
      finished.add(done);
      own.addColumns(done.encoding());
      if (column.type.getCategory() == TypeDescription.Category.TIMESTAMP) {
        own.setWriterTimezone(layout.zone().getID());
      }
      summary.addColStats(done.statistics().serialize());
      addToFileStatistics(column, done.statistics());
      write(compressed(done.index()), column.type.getId(), own);
    }
    place.setIndexLength(file.getByteCount() - place.getOffset());
    for (int id = 0; id < finished.size(); id++) {
      for (StreamOutput stream : finished.get(id).streams()) {
        write(stream, id, own);
      }
    }
    place.setDataLength(file.getByteCount() - place.getOffset() - place.getIndexLength());
    StreamOutput ending = compressed(own.build());
    ending.writeTo(file);
    place.setFooterLength(ending.getBufferSize());
    chunks.stripeWritten();
  }

  private void addToFileStatistics(SplicedColumn column, ColumnStatisticsImpl ofStripe) {
    statistics
        .computeIfAbsent(column.type.getId(), id -> ColumnStatisticsImpl.create(column.type))
        .merge(ofStripe);
    if (column instanceof NumberColumns.Floats floats && ofStripe.getNumberOfValues() > 0) {
      DoubleSummaryStatistics bounds =
          floatBounds.computeIfAbsent(column.type.getId(), id -> new DoubleSummaryStatistics());
      bounds.accept(floats.least);
      bounds.accept(floats.most);
    }
  }

  private void write(StreamOutput stream, int column, OrcProto.StripeFooter.Builder own)
      throws IOException {
    own.addStreamsBuilder()
        .setColumn(column)
        .setKind(stream.kind)
        .setLength(stream.getBufferSize());
    stream.writeTo(file);
  }

  private byte[] tail() throws IOException {
    statistics.values().forEach(column -> footer.addStatistics(column.serialize()));
    floatBounds.forEach(
        (id, bounds) ->
            footer
                .getStatisticsBuilder(id)
                .getDoubleStatisticsBuilder()
                .setMinimum(bounds.getMin())
                .setMaximum(bounds.getMax()));
    new TreeMap<>(layout.metadata())
        .forEach(
            (key, value) ->
                footer.addMetadataBuilder().setName(key).setValue(ByteString.copyFromUtf8(value)));
    footer
        .setHeaderLength(OrcFile.MAGIC.length())
        .addAllTypes(OrcUtils.getOrcTypes(layout.schema()))
        .setRowIndexStride(OrcLayout.ROWS_IN_GROUP)
        .setCalendar(layout.calendar())
        // That writer encoded the values, and its classes made the statistics.
        .setWriter(OrcFile.WriterImplementation.ORC_JAVA.getId())
        .setSoftwareVersion(OrcUtils.getOrcVersion());
    ByteArrayOutputStream tail = new ByteArrayOutputStream();
    compressed(metadata.build()).writeTo(tail);
    int metadataBytes = tail.size();
    compressed(footer.build()).writeTo(tail);
    OrcProto.PostScript.Builder script =
        OrcProto.PostScript.newBuilder()
            .setFooterLength(tail.size() - metadataBytes)
            .setMetadataLength(metadataBytes)
            .setCompression(layout.storedCodec())
            .addAllVersion(OrcLayout.VERSION)
            .setWriterVersion(OrcFile.CURRENT_WRITER.getId())
            .setMagic(OrcFile.MAGIC);
    if (chunks.haveHeaders()) {
      script.setCompressionBlockSize(chunks.size);
    }
    byte[] ending = script.build().toByteArray();
    tail.write(ending);
    tail.write(ending.length);
    return tail.toByteArray();
  }

  /** A footer is stored as an index is. */
  private StreamOutput compressed(MessageLite message) throws IOException {
    StreamOutput stream = new StreamOutput(Kind.ROW_INDEX, chunks);
    message.writeTo(stream);
    stream.endChunk();
    return stream;
  }
}

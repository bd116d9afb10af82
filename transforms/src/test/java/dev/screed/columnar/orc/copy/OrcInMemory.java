package dev.screed.columnar.orc.copy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.columnar.orc.OrcSources;
import dev.screed.columnar.orc.OrcZstd;
import dev.screed.io.OutputDestination;
import dev.screed.io.ReadBuffer;
import dev.screed.io.SeekableSource;
import dev.screed.model.FilePart;
import dev.screed.model.LiveFile;
import dev.screed.table.DataFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.commons.io.function.IOConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.impl.PhysicalFsWriter;
import org.apache.orc.impl.WriterImpl;
import org.apache.orc.impl.writer.WriterEncryptionVariant;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/** Writes, splices and reads ORC files that are arrays of bytes. */
final class OrcInMemory {
  static final TypeDescription ALL_TYPES =
      TypeDescription.fromString(
          "struct<a:boolean,b:tinyint,c:smallint,d:int,e:bigint,f:float,g:double,h:decimal(9,2),"
              + "i:decimal(38,10),j:date,k:timestamp,l:timestamp with local time zone,m:string,"
              + "n:char(6),o:varchar(9),p:binary,q:array<struct<r:bigint,s:string,t:boolean>>,"
              + "u:map<string,array<double>>>");
  static final long STRIPE = 64 << 20;
  static final Configuration CONFIGURATION = new Configuration(false);

  private OrcInMemory() {}

  static OrcLayout layout(TypeDescription schema, CompressionKind codec, long stripeBytes) {
    return new OrcLayout(
        schema, codec, OrcZstd.LEVEL, stripeBytes, TimeZone.getTimeZone("UTC"), false, Map.of());
  }

  static byte[] splice(OrcLayout layout, List<byte[]> inputs) throws IOException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    Chunks chunks = new Chunks(layout);
    OrcSplicer splicer = new OrcSplicer(layout, chunks, new OutputDestination("output", output));
    ReadBuffer buffer = new ReadBuffer();
    for (byte[] input : inputs) {
      buffer.attach(SeekableSource.of("input", input));
      OrcStripes file = new OrcStripes(buffer, layout, chunks);
      for (var stripe :
          file.stripesOf(
              FilePart.whole(LiveFile.plain("input", DataFormat.ORC, input.length, 0)))) {
        splicer.add(file.read(stripe));
      }
    }
    assertThat(splicer.finish().bytes()).isEqualTo(output.size());
    return output.toByteArray();
  }

  static byte[] write(OrcLayout layout, int chunkBytes, IOConsumer<Writer> rows)
      throws IOException {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    OrcZstd.offer();
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(CONFIGURATION)
            .setSchema(layout.schema())
            .compress(layout.codec())
            .stripeSize(1 << 30)
            .bufferSize(chunkBytes)
            .enforceBufferSize()
            .useUTCTimestamp(true);
    options.physicalWriter(
        new PhysicalFsWriter(
            new FSDataOutputStream(content, null), options, new WriterEncryptionVariant[0]));
    try (Writer writer = new WriterImpl(null, new Path(UUID.randomUUID().toString()), options)) {
      rows.accept(writer);
    }
    return content.toByteArray();
  }

  static Reader open(byte[] file) throws IOException {
    return OrcSources.open(SeekableSource.of("file", file), CONFIGURATION);
  }

  static void forEachBatch(
      byte[] file, UnaryOperator<Reader.Options> choice, IOConsumer<VectorizedRowBatch> action)
      throws IOException {
    try (Reader reader = open(file);
        RecordReader rows = reader.rows(choice.apply(reader.options()))) {
      for (var batch = reader.getSchema().createRowBatch();
          rows.nextBatch(batch);
          batch = reader.getSchema().createRowBatch()) {
        action.accept(batch);
      }
    }
  }

  static List<String> rows(byte[] file) throws IOException {
    return rows(file, options -> options);
  }

  static List<String> rows(byte[] file, UnaryOperator<Reader.Options> choice) throws IOException {
    List<String> rows = new ArrayList<>();
    forEachBatch(file, choice, batch -> rows.addAll(rows(batch)));
    return rows;
  }

  static List<String> rows(VectorizedRowBatch batch) {
    List<String> rows = new ArrayList<>();
    for (int row = 0; row < batch.size; row++) {
      StringBuilder text = new StringBuilder();
      for (ColumnVector column : batch.cols) {
        column.stringifyValue(text.append('|'), row);
      }
      rows.add(text.toString());
    }
    return rows;
  }
}

package dev.screed.directory.format;

import static java.util.Objects.requireNonNullElse;

import dev.screed.columnar.Containers;
import dev.screed.columnar.OrcSources;
import dev.screed.columnar.Source;
import dev.screed.store.Stores;
import dev.screed.table.Codec;
import dev.screed.table.DataFormat;
import dev.screed.table.FilePart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.BufferedFSInputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;

/** Reads Parquet files with parquet-java. */
final class ParquetFormat implements Format {
  private static final Set<CompressionCodec> UNREADABLE =
      EnumSet.of(CompressionCodec.BROTLI, CompressionCodec.LZO);

  private record Key(List<SchemaElement> schema, Map<String, String> metadata) {}

  private final Map<Key, Header> headers = new ConcurrentHashMap<>();

  @Override
  public Contents inspect(Source source) throws IOException {
    FileMetaData footer = Containers.parquetFooter(source);
    if (footer.isSetEncryption_algorithm()) {
      throw Unsupported.because(source.location(), "it is encrypted");
    }
    Codec codec = null;
    List<Long> offsets = new ArrayList<>();
    for (RowGroup group : footer.row_groups) {
      ColumnMetaData chunk = group.columns.get(0).meta_data;
      if (UNREADABLE.contains(chunk.codec)) {
        throw Unsupported.because(
            source.location(), "Screed has no decoder for its codec, " + chunk.codec);
      }
      codec = Codec.of(chunk.codec.name(), DataFormat.PARQUET);
      offsets.add(
          chunk.dictionary_page_offset > 0
              ? Math.min(chunk.dictionary_page_offset, chunk.data_page_offset)
              : chunk.data_page_offset);
    }
    // Some writers get the file's total wrong, and readers go by the row groups.
    long rows = footer.row_groups.stream().mapToLong(group -> group.num_rows).sum();
    return new Contents(header(footer, source.location()), codec, rows, offsets);
  }

  @Override
  public void read(Source source, FilePart part, Target target, Rows rows) throws IOException {
    Header header = header(source);
    MessageType declared = (MessageType) header.declared();
    Rows converting = target.converting(header.schema(), rows);
    ParquetReadOptions.Builder options =
        HadoopReadOptions.builder(Stores.configuration())
            .usePageChecksumVerification(true)
            .withUseHadoopVectoredIo(false);
    if (!part.isWhole()) {
      options.withRange(part.start(), part.end());
    }
    try (ParquetFileReader reader = ParquetFileReader.open(inputFile(source), options.build())) {
      MessageColumnIO columns =
          new ColumnIOFactory(reader.getFileMetaData().getCreatedBy()).getColumnIO(declared);
      for (PageReadStore pages = reader.readNextRowGroup();
          pages != null;
          pages = reader.readNextRowGroup()) {
        RecordReader<Object> records =
            columns.getRecordReader(pages, new ParquetRows(declared, header.schema()));
        for (long left = pages.getRowCount(); left > 0; left--) {
          converting.add(records.read());
        }
      }
    }
  }

  private Header header(FileMetaData footer, String file) throws IOException {
    for (SchemaElement element : footer.schema) {
      // parquet-java would drop the annotation without a word.
      if (element.isSetLogicalType() && !element.logicalType.isSet()) {
        throw Unsupported.because(
            file,
            "its column "
                + element.name
                + " has a logical type that Screed does not know, and would lose");
      }
    }
    Map<String, String> entries = new HashMap<>();
    if (footer.isSetKey_value_metadata()) {
      footer.key_value_metadata.forEach(
          entry -> entries.put(entry.key, requireNonNullElse(entry.value, "")));
    }
    Key key = new Key(footer.schema, FileMetadata.lasting(entries));
    Header known = headers.get(key);
    if (known != null) {
      return known;
    }
    MessageType declared =
        new ParquetMetadataConverter()
            .fromParquetMetadata(new FileMetaData(footer.version, footer.schema, 0, List.of()))
            .getFileMetaData()
            .getSchema();
    return headers.computeIfAbsent(
        key,
        same ->
            new Header(
                DataFormat.PARQUET, ParquetTypes.read(declared), declared, key.metadata, false));
  }

  private static InputFile inputFile(Source source) {
    return new InputFile() {
      @Override
      public long getLength() {
        return source.length();
      }

      @Override
      public SeekableInputStream newStream() {
        return HadoopStreams.wrap(
            new FSDataInputStream(new BufferedFSInputStream(OrcSources.stream(source), 8 << 10)));
      }
    };
  }
}

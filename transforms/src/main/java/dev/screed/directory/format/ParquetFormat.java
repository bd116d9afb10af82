package dev.screed.directory.format;

import dev.screed.columnar.FileInspection;
import dev.screed.columnar.ParquetSource;
import dev.screed.columnar.schema.StoredSchemas;
import dev.screed.config.OutputCodec;
import dev.screed.directory.format.FormatReader.FileContents;
import dev.screed.directory.metadata.CalendarMarks;
import dev.screed.directory.metadata.FileExtras;
import dev.screed.directory.metadata.FileHeader;
import dev.screed.directory.metadata.FileMetadata;
import dev.screed.directory.schema.DataType.Struct;
import dev.screed.directory.schema.ParquetTypes;
import dev.screed.io.SeekableSource;
import dev.screed.io.Stores;
import dev.screed.model.FilePart;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;

/** Reads Parquet files with parquet-java. */
final class ParquetFormat implements FormatReader {

  private final HeaderCache headers = new HeaderCache();

  @Override
  public FileContents inspect(SeekableSource source) throws IOException {
    FileMetaData footer = FileInspection.parquetFooter(source);
    FileHeader header = header(footer, source.location());
    OutputCodec codec = null;
    List<Long> offsets = new ArrayList<>();
    for (RowGroup group : footer.row_groups) {
      ColumnMetaData chunk = group.columns.get(0).meta_data;
      codec = OutputCodec.of(chunk.codec.name(), DataFormat.PARQUET);
      long data = chunk.data_page_offset;
      long dictionary = chunk.dictionary_page_offset;
      offsets.add(dictionary > 0 ? Math.min(dictionary, data) : data);
    }
    return new FileContents(header, codec, ParquetFooters.rows(footer), offsets);
  }

  @Override
  public void read(SeekableSource source, FilePart part, OutputTarget target, Rows rows)
      throws IOException {
    FileMetaData footer = FileInspection.parquetFooter(source);
    FileHeader header = header(footer, source.location());
    MessageType declared = (MessageType) header.declared();
    OutputTarget.NumberedRows indexing =
        target.indexing(header, ParquetFooters.entries(footer), source.location(), rows);
    ParquetReadOptions.Builder options =
        HadoopReadOptions.builder(Stores.configuration())
            .usePageChecksumVerification(true)
            .withUseHadoopVectoredIo(false);
    if (!part.isWhole()) {
      options.withRange(part.start(), part.end());
    }
    try (ParquetFileReader reader =
        ParquetFileReader.open(new ParquetSource(source), options.build())) {
      MessageColumnIO columns =
          new ColumnIOFactory(reader.getFileMetaData().getCreatedBy()).getColumnIO(declared);
      PageReadStore pages;
      while ((pages = reader.readNextRowGroup()) != null) {
        RecordReader<Object> records =
            columns.getRecordReader(pages, new ParquetRows(declared, header.schema()));
        long first = pages.getRowIndexOffset().orElseThrow();
        for (long i = 0; i < pages.getRowCount(); i++) {
          indexing.add(records.read(), first + i);
        }
      }
    }
  }

  private FileHeader header(FileMetaData footer, String file) {
    ParquetFooters.check(footer, file);
    FileMetadata metadata =
        FileMetadata.of(ParquetFooters.entries(footer), ParquetFooters.rows(footer), file);
    Map<String, String> known = new TreeMap<>(metadata.known());
    if (ParquetFooters.hasForeignInt96(footer)) {
      known.put(CalendarMarks.FOREIGN_INT96, "");
    }
    return headers.get(
        List.of(footer.schema, known),
        () -> plainHeader(footer, known),
        plain ->
            metadata.extras(
                ParquetFooters.order(footer, plain), ParquetFooters.filtered(footer, plain)));
  }

  private static FileHeader plainHeader(FileMetaData footer, Map<String, String> known)
      throws IOException {
    MessageType declared = StoredSchemas.parseParquet(footer);
    Struct schema = ParquetTypes.read(declared);
    Set<List<String>> bare = ParquetFooters.bareTimes(footer, schema);
    return new FileHeader(
        DataFormat.PARQUET, schema, declared, known, false, bare, FileExtras.NONE);
  }
}

package dev.screed.columnar.parquet;

import dev.screed.config.OutputCodec;
import dev.screed.table.DataFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * How Parquet outputs are written.
 *
 * @param properties pages, dictionaries, bloom filters and the footer's extra metadata
 * @param level zstd's or gzip's level, or null for its default
 * @param footerEdit the last step on each footer, for what parquet-java has no setting for
 * @param bloomsDictionaries whether a chunk that is all dictionary gets its column's bloom filter
 *     too, as DuckDB's do and parquet-java's do not
 * @param copiesPages false where every page must get the level, which a page does not show
 * @param twins columns that a file has before those of {@code schema}, and that nobody feeds
 */
public record ParquetLayout(
    MessageType schema,
    ParquetProperties properties,
    OutputCodec codec,
    @Nullable Integer level,
    long rowGroupBytes,
    Consumer<FileMetaData> footerEdit,
    boolean bloomsDictionaries,
    boolean copiesPages,
    List<Twin> twins) {
  /** A column that repeats one of the schema's leaves under another name. It is encoded once. */
  public record Twin(PrimitiveType column, int leaf) {}

  public ParquetLayout(
      MessageType schema,
      ParquetProperties properties,
      OutputCodec codec,
      @Nullable Integer level,
      long rowGroupBytes) {
    this(schema, properties, codec, level, rowGroupBytes, footer -> {}, false, true, List.of());
  }

  public ParquetLayout recompressing() {
    return new ParquetLayout(
        schema,
        properties,
        codec,
        level,
        rowGroupBytes,
        footerEdit,
        bloomsDictionaries,
        false,
        twins);
  }

  public ParquetLayout withTwins(List<Twin> leading) {
    return new ParquetLayout(
        schema,
        properties,
        codec,
        level,
        rowGroupBytes,
        footerEdit,
        bloomsDictionaries,
        copiesPages,
        leading);
  }

  public MessageType fileSchema() {
    Stream<Type> leading = twins.stream().map(Twin::column);
    return new MessageType(
        schema.getName(), Stream.concat(leading, schema.getFields().stream()).toList());
  }

  public CompressionCodecName codecName() {
    return CompressionCodecName.fromConf(codec.nameIn(DataFormat.PARQUET));
  }

  public boolean writesV2Pages() {
    return properties.getWriterVersion() == ParquetProperties.WriterVersion.PARQUET_2_0;
  }
}

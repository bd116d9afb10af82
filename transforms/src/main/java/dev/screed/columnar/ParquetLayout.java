package dev.screed.columnar;

import dev.screed.table.Codec;
import dev.screed.table.DataFormat;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * How Parquet outputs are written.
 *
 * @param properties pages, dictionaries, bloom filters and the footer's extra metadata
 * @param level zstd's level, or null for its default
 * @param readersCountNan false where readers know nothing of NaN counts and take NaN for the
 *     largest number. They would skip a NaN that lies outside the bounds, so its chunk gets none.
 */
public record ParquetLayout(
    MessageType schema,
    ParquetProperties properties,
    Codec codec,
    @Nullable Integer level,
    long rowGroupBytes,
    boolean readersCountNan) {
  public ParquetLayout(
      MessageType schema,
      ParquetProperties properties,
      Codec codec,
      @Nullable Integer level,
      long rowGroupBytes) {
    this(schema, properties, codec, level, rowGroupBytes, true);
  }

  CompressionCodecName codecName() {
    return CompressionCodecName.fromConf(codec.nameIn(DataFormat.PARQUET));
  }

  boolean writesV2Pages() {
    return properties.getWriterVersion() == ParquetProperties.WriterVersion.PARQUET_2_0;
  }
}

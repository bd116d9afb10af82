package dev.screed.columnar;

import dev.screed.columnar.orc.OrcSources;
import dev.screed.io.SeekableSource;
import org.apache.hadoop.fs.BufferedFSInputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** A source as parquet-java reads it. Closing a stream leaves the source open. */
public record ParquetSource(SeekableSource source) implements InputFile {
  @Override
  public long getLength() {
    return source.length();
  }

  @Override
  public SeekableInputStream newStream() {
    return HadoopStreams.wrap(
        new FSDataInputStream(new BufferedFSInputStream(OrcSources.stream(source), 8 << 10)));
  }
}

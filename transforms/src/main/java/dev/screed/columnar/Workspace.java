package dev.screed.columnar;

/** The buffers and codecs that all columns of one writer share. */
final class Workspace implements AutoCloseable {
  final Window window = new Window();
  final ByteSink uncompressed = new ByteSink();
  final ByteSink compressed = new ByteSink();
  final Compression compression;

  Workspace(ParquetLayout layout) {
    this.compression = new Compression(layout);
  }

  @Override
  public void close() {
    compression.close();
  }
}

package dev.screed.columnar;

/** The buffers and codecs that all columns of one writer share. */
final class Workspace implements AutoCloseable {
  final Buffers buffers;
  final Window window;
  final ByteSink uncompressed;
  final ByteSink compressed;
  final Compression compression;
  private final boolean borrowed;

  private Workspace(ParquetLayout layout, boolean borrowed) {
    this.borrowed = borrowed;
    this.buffers = borrowed ? Buffers.borrow() : new Buffers();
    this.window = buffers.window;
    this.uncompressed = buffers.uncompressed;
    this.compressed = buffers.compressed;
    this.compression = new Compression(layout);
  }

  static Workspace forWriting(ParquetLayout layout) {
    return new Workspace(layout, true);
  }

  /** It holds no room for pages. */
  static Workspace forReading(ParquetLayout layout) {
    return new Workspace(layout, false);
  }

  /** Call it once only: another writer may have the buffers by the second time. */
  @Override
  public void close() {
    if (borrowed) {
      buffers.giveBack();
    }
    compression.close();
  }
}

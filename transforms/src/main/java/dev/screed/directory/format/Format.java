package dev.screed.directory.format;

import dev.screed.columnar.Source;
import dev.screed.table.DataFormat;
import dev.screed.table.FilePart;
import java.io.IOException;
import java.util.Map;

/** Reads one format. It remembers the schemas that it has met, and threads may share it. */
public interface Format {
  /** Takes a file's rows, each an {@code Object[]}. */
  interface Rows {
    void add(Object row) throws IOException;
  }

  static Map<DataFormat, Format> all() {
    return Map.of(
        DataFormat.AVRO,
        new AvroFormat(),
        DataFormat.PARQUET,
        new ParquetFormat(),
        DataFormat.ORC,
        new OrcFormat());
  }

  /**
   * Reads the header or footer, and counts the rows.
   *
   * @throws Refusal if the file is whole, but could not be rewritten exactly
   */
  Contents inspect(Source source) throws IOException;

  default Header header(Source source) throws IOException {
    return inspect(source).header();
  }

  /** Reads the rows that a part owns, as rows of the target's schema. */
  void read(Source source, FilePart part, Target target, Rows rows) throws IOException;
}

package dev.screed.pipeline;

import java.io.IOException;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** Reads a table with Iceberg's own reader. */
final class IcebergRows {
  private IcebergRows() {}

  static Table load(String location) {
    return new HadoopTables(new Configuration()).load(location);
  }

  static List<String> of(String location) throws IOException {
    try (CloseableIterable<Record> rows = IcebergGenerics.read(load(location)).build()) {
      return StreamSupport.stream(rows.spliterator(), false)
          .map(Record::toString)
          .sorted()
          .toList();
    }
  }
}

package dev.screed.iceberg;

import dev.screed.table.Failure;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/** Reads delete files whole. One that reads short would bring deleted rows back, so it fails. */
final class DeleteRows {
  private DeleteRows() {}

  static void forEach(FileIO io, DeleteFile file, Schema projection, Consumer<Record> action) {
    UnaryOperator<Record> fit = RowFit.toMicros(projection);
    long rows = 0;
    try (CloseableIterable<Record> records =
        FormatModelRegistry.<Record, Schema>readBuilder(
                file.format(),
                Record.class,
                CheckedInput.of(io, file, () -> io.newInputFile(file), 0, file.fileSizeInBytes()))
            .project(projection)
            .build()) {
      for (Record record : records) {
        action.accept(fit.apply(record));
        rows++;
      }
    } catch (IOException | RuntimeException e) {
      throw unreadable(file.location(), e);
    }
    if (rows != file.recordCount()) {
      throw Failure.wrongRowCount(file.location(), file.recordCount(), rows);
    }
  }

  static Failure unreadable(String location, Exception cause) {
    return new Failure(
        "Cannot read the delete file %s: %s".formatted(location, Failure.describe(cause)), cause);
  }
}

package dev.screed.columnar;

import dev.screed.table.Checksum;
import dev.screed.table.Failure;
import dev.screed.table.FilePart;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** Reads files into a checksum, and names the one that cannot be read. */
public final class ReadBack {
  private ReadBack() {}

  public static <R> Checksum into(
      Checksum checksum, List<FilePart> parts, RowSource<R> source, Function<R, ?> values) {
    for (FilePart part : parts) {
      try {
        source.read(part, RowSink.ofKept(row -> checksum.add(values.apply(row))));
      } catch (IOException | RuntimeException e) {
        throw failure(part.file().location(), e);
      }
    }
    return checksum;
  }

  public static Failure failure(String what, Exception cause) {
    return new Failure("Cannot verify " + what + ": " + Failure.describe(cause), cause);
  }
}

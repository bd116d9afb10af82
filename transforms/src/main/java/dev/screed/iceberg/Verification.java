package dev.screed.iceberg;

import dev.screed.columnar.ReadBack;
import dev.screed.table.Checksum;
import dev.screed.table.Checksums;
import dev.screed.table.FilePart;
import dev.screed.table.Group;
import dev.screed.table.Meter;
import dev.screed.table.Piece;
import dev.screed.table.Rewritten;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.iceberg.variants.Variant;

/** Reads a piece's inputs and outputs with Iceberg's generic readers, row lineage included. */
final class Verification {
  private Verification() {}

  static Checksums of(TableView view, Piece piece, Rewritten rewritten, Meter meter) {
    List<FilePart> outputs =
        rewritten.files().stream()
            .map(file -> file.asInput(DataHandle.of(Outputs.dataFile(file))))
            .toList();
    return new Checksums(
        read(view, piece.group(), piece.parts(), meter), read(view, piece.group(), outputs, meter));
  }

  private static Checksum read(TableView view, Group group, List<FilePart> parts, Meter meter) {
    int columns = view.schema().columns().size();
    RowReader reader = new RowReader(view, Partition.of(group), parts);
    // A row may end in columns that only its deletes needed.
    return ReadBack.into(
        new Checksum(Verification::plain, meter), parts, reader::read, row -> values(row, columns));
  }

  private static List<?> values(Record row, int count) {
    return IntStream.range(0, count).mapToObj(row::get).toList();
  }

  /** Readers of different formats give some equal values as different classes. */
  private static Object plain(Object value) {
    if (value instanceof Record struct) {
      return values(struct, struct.size());
    } else if (value instanceof UUID uuid) {
      return UUIDUtil.convert(uuid);
    } else if (value instanceof OffsetDateTime time) {
      return time.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime();
    }
    return value instanceof Variant variant ? Variant.toString(variant) : value;
  }
}

package dev.screed.iceberg.rewrite;

import dev.screed.iceberg.table.DataFileHandle;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.iceberg.table.NewDataFiles;
import dev.screed.model.FilePart;
import dev.screed.model.NewFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.rewrite.RowSource;
import dev.screed.spi.PieceChecksums;
import dev.screed.spi.RowChecksum;
import dev.screed.spi.WriterContext;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.iceberg.variants.Variant;
import org.jspecify.annotations.Nullable;

/** Reads a piece's inputs and outputs with Iceberg's generic readers, row lineage included. */
public record IcebergVerification(IcebergTableView view, Piece piece, WriterContext context) {
  /** Readers give no lineage from a file without a first row id, which only a commit assigns. */
  private static final long NO_IDS_YET = Long.MIN_VALUE;

  public PieceChecksums of(RewriteResult rewritten) {
    if (!piece.group().traits().rewritesRows()) {
      return new PieceChecksums(
          read(piece.parts()), read(ConvertedDeletes.afterwards(piece, rewritten)));
    }
    PartitionSpec spec = IcebergPartition.of(piece.group()).spec(view.table());
    List<FilePart> outputs = new ArrayList<>();
    for (NewFile file : rewritten.files()) {
      DataFiles.Builder entry = DataFiles.builder(spec).copy(NewDataFiles.decode(file, spec));
      outputs.add(file.asInput(DataFileHandle.of(entry.withFirstRowId(NO_IDS_YET).build())));
    }
    return new PieceChecksums(read(piece.partsToVerify()), read(outputs));
  }

  private RowChecksum read(List<FilePart> parts) {
    int columns = view.schema().columns().size();
    IcebergPartition partition = IcebergPartition.of(piece.group());
    RowSource<Record> reader =
        new IcebergRowReader(view, partition, parts, context.memory(), null)::readToCompare;
    boolean lineage = view.state().rowLineage();
    // A row may end in columns that only its deletes needed.
    return reader.sum(
        parts,
        new RowChecksum(IcebergVerification::plain, context.meter()),
        row -> values(row, lineage && !hasId(row.get(columns - 2)) ? columns - 2 : columns));
  }

  /** Rows from before version 3 have none, in the inputs and in the outputs. */
  private static boolean hasId(@Nullable Object rowId) {
    return rowId instanceof Long id && id >= 0;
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

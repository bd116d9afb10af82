package dev.screed.paimon.append;

import dev.screed.model.FilePart;
import dev.screed.paimon.format.StorableValues;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.rewrite.BatchCopy;
import dev.screed.rewrite.RowFile;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.io.function.IOSupplier;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.columnar.ColumnarRowIterator;
import org.apache.paimon.data.columnar.VectorizedColumnBatch;
import org.apache.paimon.io.BundleRecords;
import org.apache.paimon.io.VectorizedBundleRecords;
import org.apache.paimon.reader.RecordReader;

/** Moves an append table's ORC into ORC by the batches of Paimon's reader, where it gives any. */
record OrcBatchCopy(AppendRewriteSupport support, PaimonTableView view)
    implements BatchCopy<BundleRecords> {
  private record OneRow(InternalRow row) implements BundleRecords {
    @Override
    public long rowCount() {
      return 1;
    }

    @Override
    public Iterator<InternalRow> iterator() {
      return List.of(row).iterator();
    }
  }

  @Override
  public RewritePath read(FilePart part, Sink<BundleRecords> sink) throws IOException {
    BitSet deleted = support.deletedRows(part);
    StorableValues storable = new StorableValues(view, DataFormat.ORC, part.file().location());
    double mostRows =
        (double) view.policy().sizes().target()
            / FEWEST_BATCHES_IN_FILE
            * (double) part.file().rows()
            / (double) part.bytes();
    RewritePath path = RewritePath.ROWS;
    long position = 0;
    try (RecordReader<InternalRow> reader = support.newReader(part)) {
      for (var rows = reader.readBatch(); rows != null; rows = reader.readBatch()) {
        VectorizedColumnBatch batch =
            rows instanceof ColumnarRowIterator columnar && part.file().format() == DataFormat.ORC
                ? columnar.batch()
                : null;
        if (batch != null
            && batch.getNumRows() <= mostRows
            && isIntact(deleted, position, batch.getNumRows())) {
          BundleRecords all = new VectorizedBundleRecords(batch, null);
          all.forEach(storable::check);
          sink.keep(all, all.rowCount());
          position += all.rowCount();
          path = RewritePath.CONVERT;
        } else {
          for (InternalRow row = rows.next(); row != null; row = rows.next()) {
            if (isIntact(deleted, position++, 1)) {
              storable.check(row);
              sink.keep(new OneRow(row), 1);
            } else {
              sink.drop();
            }
          }
        }
        rows.releaseBatch();
      }
    }
    part.checkRows(position);
    return path;
  }

  private static boolean isIntact(BitSet deleted, long first, int rows) {
    return first >= deleted.length() || deleted.nextSetBit((int) first) >= first + rows;
  }

  @Override
  public IOSupplier<RowFile<BundleRecords>> newOutputs(List<FilePart> parts) {
    return support.newOutputs(parts)::newBundleFile;
  }
}

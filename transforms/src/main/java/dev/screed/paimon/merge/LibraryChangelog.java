package dev.screed.paimon.merge;

import dev.screed.columnar.rows.RowBatch;
import dev.screed.columnar.rows.RowTable;
import dev.screed.paimon.format.StorableValues;
import dev.screed.paimon.merge.engine.MergeSchema;
import dev.screed.paimon.table.PaimonTableView;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.RollingFileWriter;

/** Writes a changelog with Paimon's own writer, in a format that Screed's does not know. */
final class LibraryChangelog implements PickWriter {
  private final MergeSchema schema;
  private final Optional<StorableValues> storable;
  private final RollingFileWriter<KeyValue, DataFileMeta> files;

  LibraryChangelog(MergeJob job, MergeSchema schema, int level) {
    PaimonTableView view = job.view();
    this.schema = schema;
    this.storable =
        StorableValues.inChangelog(
            view, job.inputs().get(0).live().location() + " or a file that is merged with it");
    this.files =
        view.keyValueWriters(job.bucket(), view.options(), job.created())
            .createRollingChangelogFileWriter(level);
  }

  @Override
  public void write(RowPicks rows, RowTable table, double largestRow) throws IOException {
    for (int i = 0; i < rows.size(); i++) {
      int reference = rows.references()[i];
      RowBatch batch = table.batchOf(reference);
      InternalRow value = schema.value(batch, RowTable.rowOf(reference));
      storable.ifPresent(format -> format.check(value));
      BinaryRow key = schema.key(batch.keys(), RowTable.rowOf(reference));
      files.write(
          new KeyValue()
              .replace(key, table.number(MergeSchema.SEQUENCE, reference), rows.kind(i), value));
    }
  }

  @Override
  public List<DataFileMeta> finish() throws IOException {
    files.close();
    return files.result();
  }

  @Override
  public void close() throws IOException {
    files.close();
  }
}

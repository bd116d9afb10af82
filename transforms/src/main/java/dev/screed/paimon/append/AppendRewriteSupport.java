package dev.screed.paimon.append;

import dev.screed.columnar.orc.copy.OrcLayout;
import dev.screed.error.Failure;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.paimon.format.ColumnarInputs;
import dev.screed.paimon.format.StorableValues;
import dev.screed.paimon.io.CreatedFiles;
import dev.screed.paimon.table.DeletionVectors;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonOrcLayout;
import dev.screed.paimon.table.PaimonRowOrder;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.rewrite.OutputTracker;
import dev.screed.rewrite.RewriteSupport;
import dev.screed.rewrite.RowSink;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.operation.RawFileSplitRead;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.types.DataField;

/** Paimon's readers, writers and sort order for one piece of an append table. */
public final class AppendRewriteSupport extends ColumnarInputs
    implements RewriteSupport<InternalRow> {
  private final CreatedFiles created;
  private final RawFileSplitRead read;

  public AppendRewriteSupport(PaimonTableView view, Group group, CreatedFiles created) {
    super(view, PaimonBucket.of(group), view.options(), view.writeType());
    this.created = created;
    this.read = formats().appendRead(fileType);
  }

  @Override
  public Optional<String> whyNoFastPaths() {
    return view.whyNoFastPaths();
  }

  /** Two schemas can have the same ORC types, and yet other values once read. */
  @Override
  public Optional<OrcLayout> orcLayout(List<FilePart> parts, MemoryBudget memory)
      throws IOException {
    List<DataField> fields = view.table().schema().fields();
    return view.copiesOrcBatches()
            && parts.stream()
                .allMatch(
                    part ->
                        view.schemaOf(PaimonFileHandle.metaOf(part.file())).fields().equals(fields))
        ? PaimonOrcLayout.of(view, memory)
        : Optional.empty();
  }

  @Override
  public Optional<OrcBatchCopy> batchCopy(List<FilePart> parts) {
    return view.copiesOrcBatches()
            && parts.stream().anyMatch(part -> part.file().format() == DataFormat.ORC)
        ? Optional.of(new OrcBatchCopy(this, view))
        : Optional.empty();
  }

  @Override
  public Optional<PaimonRowOrder> order() {
    return view.settings().ordering().isGiven()
        ? Optional.of(new PaimonRowOrder(view))
        : Optional.empty();
  }

  @Override
  public AppendOutputs newOutputs(List<FilePart> run) {
    LiveFile last = run.get(run.size() - 1).file();
    if (PaimonFileHandle.of(last).tiedWithNext()) {
      throw new Failure(
          "%s has the same sequence number as the file after it, so rewriting it alone would change the order of the rows. Run once with withRewriteAll(true) for this withPartitions() and withBuckets()."
              .formatted(last.location()));
    }
    return new AppendOutputs(view, bucket, created, run);
  }

  @Override
  public BitSet deletedRows(FilePart part) {
    BitSet deleted = new BitSet();
    DeletionVectors.read(view.table().fileIO(), part.file())
        .ifPresent(
            vector -> vector.forEachDeletedPosition(row -> deleted.set(Math.toIntExact(row))));
    return deleted;
  }

  /** The deletion vector is applied here and not by Paimon, so that dropped rows are counted. */
  @Override
  public void read(FilePart part, RowSink<InternalRow> sink) throws IOException {
    BitSet deleted = deletedRows(part);
    StorableValues storable = new StorableValues(view, view.outputFormat(), part.file().location());
    readAll(
        part,
        newReader(part),
        (row, position) -> {
          if (position < deleted.length() && deleted.get((int) position)) {
            sink.drop();
          } else {
            storable.check(row);
            sink.keep(row);
          }
        });
  }

  RecordReader<InternalRow> newReader(FilePart part) throws IOException {
    checkSize(part);
    List<DataFileMeta> file = List.of(PaimonFileHandle.metaOf(part.file()));
    return read.createReader(bucket.partition(), bucket.number(), file, Map.of());
  }

  @Override
  public OutputTracker created() {
    return created.tracker();
  }
}

package dev.screed.iceberg.rewrite;

import dev.screed.columnar.bind.FileBinding;
import dev.screed.columnar.orc.copy.OrcLayout;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.iceberg.deletes.DeleteScans;
import dev.screed.iceberg.read.IcebergBindings;
import dev.screed.iceberg.table.IcebergFileSource;
import dev.screed.iceberg.table.IcebergOrcLayout;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergSnapshots;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.io.SeekableSource;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.FastPath;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.rewrite.OutputSample;
import dev.screed.rewrite.OutputTracker;
import dev.screed.rewrite.RewriteDriver;
import dev.screed.rewrite.RewriteSupport;
import dev.screed.rewrite.RowSink;
import dev.screed.rewrite.RowSource;
import dev.screed.spi.WriterContext;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.function.IOSupplier;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptionKeyMetadata;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.jspecify.annotations.Nullable;

/** Iceberg's readers, writers and sort order for one piece. */
public final class IcebergRewriteSupport implements RewriteSupport<Record>, AutoCloseable {
  public static final String SORT_TRACE = ".sort-trace";

  private final IcebergTableView view;
  private final IcebergPartition partition;
  private final List<FilePart> parts;
  private final MemoryBudget memory;
  private final OutputTracker created;
  private @Nullable FastReading fast;

  /** Made only for a fast path, since some tables have no Parquet layout that Screed can write. */
  private record FastReading(
      IcebergBindings bindings, DeleteScans scans, IcebergRowReader reader) {}

  private IcebergRewriteSupport(
      IcebergTableView view, Group group, List<FilePart> parts, MemoryBudget memory) {
    this.view = view;
    this.partition = IcebergPartition.of(group);
    this.parts = parts;
    this.memory = memory;
    this.created = new OutputTracker(location -> view.table().io().deleteFile(location));
  }

  public static RewriteResult rewrite(IcebergTableView view, Piece piece, WriterContext context)
      throws IOException {
    try (var support =
        new IcebergRewriteSupport(view, piece.group(), piece.parts(), context.memory())) {
      return new RewriteDriver<>(piece, support, view.settings()).run(view.sizes(), context);
    }
  }

  public static long sample(IcebergTableView view, Group group, FilePart part) throws IOException {
    try (var support =
        new IcebergRewriteSupport(view, group, List.of(part), WriterContext.DETACHED.memory())) {
      return OutputSample.columnBytes(support, part);
    }
  }

  @Override
  public Optional<String> whyNoFastPaths() {
    return view.whyNoFastPaths();
  }

  @Override
  public ParquetLayout layout() {
    return view.parquetLayout();
  }

  @Override
  public Optional<OrcLayout> orcLayout(List<FilePart> run, MemoryBudget budget) {
    return IcebergOrcLayout.of(view, partition, budget);
  }

  @Override
  public Optional<IcebergSorting> order() {
    return Optional.ofNullable(view.order())
        .map(order -> new IcebergSorting(view, order, this::plainReader));
  }

  /** Only a delete that comes during the run needs it, so a table that gets none is spared it. */
  @Override
  public Optional<IOSupplier<OutputStream>> sortTrace() {
    return IcebergSnapshots.showDeleteFiles(view.table())
        ? Optional.of(this::newSortTrace)
        : Optional.empty();
  }

  private OutputStream newSortTrace() {
    String location =
        view.placingFiles().locationProvider().newDataLocation(UUID.randomUUID() + SORT_TRACE);
    created.add(location);
    return view.table().io().newOutputFile(location).create();
  }

  /** The file in which a piece's sort has noted where it put each row. The commit removes it. */
  public static Optional<String> sortTraceOf(RewriteResult piece) {
    return piece.created().stream().filter(location -> location.endsWith(SORT_TRACE)).findFirst();
  }

  @Override
  public Outputs<Record> newOutputs(List<FilePart> run) {
    return outputsIn(FileFormat.valueOf(view.state().outputFormat().name()));
  }

  @Override
  public OutputTracker created() {
    return created;
  }

  @Override
  public SeekableSource open(FilePart part) {
    return new IcebergFileSource(view.table().io(), part.file());
  }

  @Override
  public FastPath<FileBinding> bind(FilePart part) {
    return fast().bindings.of(part.file());
  }

  @Override
  public BitSet deletedRows(FilePart part) throws IOException {
    return fast().reader.deletedRows(part);
  }

  @Override
  public void read(FilePart part, RowSink<Record> sink) throws IOException {
    fast().reader.read(part, sink);
  }

  @Override
  public RowSource<Record> libraryReader() {
    return plainReader()::read;
  }

  @Override
  public MemoryFile<Record> newMemoryFile() throws IOException {
    InMemoryOutputFile file = new InMemoryOutputFile();
    var plain = EncryptedFiles.encryptedOutput(file, EncryptionKeyMetadata.empty());
    return new MemoryFile<>(outputsIn(FileFormat.PARQUET).rowFile(plain), file::toByteArray);
  }

  @Override
  public void close() {
    if (fast != null) {
      fast.scans.close();
    }
  }

  private FastReading fast() {
    if (fast == null) {
      IcebergBindings bindings = new IcebergBindings(view, partition, layout().schema());
      DeleteScans scans = new DeleteScans(view, bindings, memory);
      IcebergRowReader reader = new IcebergRowReader(view, partition, parts, memory, scans);
      fast = new FastReading(bindings, scans, reader);
    }
    return fast;
  }

  private IcebergRowReader plainReader() {
    return new IcebergRowReader(view, partition, parts, memory, null);
  }

  private IcebergOutputs outputsIn(FileFormat format) {
    return new IcebergOutputs(view, partition, format, created, memory);
  }
}

package dev.screed.directory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.columnar.bind.FileBinding;
import dev.screed.columnar.orc.copy.OrcLayout;
import dev.screed.columnar.orc.copy.WrittenOrcFile;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.write.WrittenParquetFile;
import dev.screed.directory.format.FormatReader;
import dev.screed.directory.format.OutputTarget;
import dev.screed.directory.metadata.FileHeader;
import dev.screed.directory.scan.DirectoryGroupKey;
import dev.screed.directory.scan.DirectoryRowOrder;
import dev.screed.directory.scan.ExistingCopy;
import dev.screed.directory.scan.FileNames;
import dev.screed.directory.scan.PinnedDirectory;
import dev.screed.directory.scan.StoredFile;
import dev.screed.directory.swap.FileStamp;
import dev.screed.directory.swap.SwapFolder;
import dev.screed.directory.swap.SwapRecord;
import dev.screed.error.Failure;
import dev.screed.io.OutputDestination;
import dev.screed.io.ReadAhead;
import dev.screed.io.SeekableSource;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.FastPath;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.model.Task;
import dev.screed.rewrite.OutputSample;
import dev.screed.rewrite.OutputTracker;
import dev.screed.rewrite.RewriteDriver;
import dev.screed.rewrite.RewriteSupport;
import dev.screed.rewrite.RowFile;
import dev.screed.rewrite.RowSink;
import dev.screed.rewrite.RowSource;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.PieceChecksums;
import dev.screed.spi.RowChecksum;
import dev.screed.spi.WriterContext;
import dev.screed.table.DataFormat;
import dev.screed.table.Reason;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.util.functional.CallableRaisingIOE;
import org.apache.parquet.format.SortingColumn;

/** Writes one piece's outputs under hidden names, beside where they are to be. */
final class DirectoryPieceRewrite
    implements RewriteSupport<Object>, RewriteSupport.Outputs<Object> {
  private final OutputTracker created;
  private final WriterContext context;
  private final ReadAhead ahead;
  private final PinnedDirectory directory;
  private final Piece piece;
  private final DirectoryGroupKey key;
  private final SwapFolder input;
  private final SwapFolder output;
  private final OutputTarget target;
  private final Optional<DirectoryRowOrder> order;

  DirectoryPieceRewrite(PinnedDirectory directory, Piece piece, WriterContext context) {
    this.context = context;
    this.directory = directory;
    this.piece = piece;
    this.key = DirectoryGroupKey.of(piece.group());
    if (key.damage() != null) {
      throw new Failure(key.damage());
    }
    this.input = directory.root().child(key.folder());
    this.output = directory.destination(key.folder());
    this.target = new OutputTarget(headers(), piece.group().outputFormat());
    this.ahead = new ReadAhead(file -> stored(input, file));
    this.created =
        new OutputTracker(staged -> output.delete(staged.substring(staged.lastIndexOf('/') + 1)));
    boolean hasRows = piece.parts().stream().anyMatch(part -> part.file().rows() > 0);
    this.order =
        hasRows
            ? Optional.of(new DirectoryRowOrder(directory, target.schema(), target.order()))
                .filter(DirectoryRowOrder::sorts)
            : Optional.empty();
  }

  /** What a part comes to as Parquet, which stands for ORC too. */
  static long sample(PinnedDirectory directory, Group group, FilePart part) throws IOException {
    Group asParquet =
        new Group(0, group.identity(), "", null, 0, group.traits(), DataFormat.PARQUET);
    Piece piece = new Piece(asParquet, Reason.AVRO, 0, 1, 0, 0, List.of(new Task(List.of(part))));
    return OutputSample.columnBytes(
        new DirectoryPieceRewrite(directory, piece, WriterContext.DETACHED), part);
  }

  RewriteResult run() throws IOException {
    try (ahead) {
      ahead.start(piece.parts(), context.memory());
      return new RewriteDriver<>(piece, this, directory.settings()).run(directory.sizes(), context);
    }
  }

  @Override
  public RewriteResult complete(RewriteResult written) throws IOException {
    // One file with no rows keeps the schema, which a reader of the folder needs.
    if (written.files().isEmpty() && piece.index() == 0) {
      RewriteResult empty = RewriteResult.of(0, 0, List.of(newRowFile().finish()));
      return complete(RewriteResult.sum(List.of(written, empty)));
    }
    byte[] schema = ExistingCopy.fingerprint(target.schema()).getBytes(UTF_8);
    return written.withHandle(Bytes.wrap(schema));
  }

  @Override
  public Optional<String> whyNoFastPaths() {
    return target.binding(DataFormat.PARQUET).objection();
  }

  @Override
  public ParquetLayout layout() {
    return target.parquetLayout(key.codec(), declaredOrder(), context.memory());
  }

  @Override
  public Optional<OrcLayout> orcLayout(List<FilePart> parts, MemoryBudget memory) {
    return target.orcLayout(key.codec(), memory);
  }

  @Override
  public Optional<DirectoryRowOrder> order() {
    return order;
  }

  @Override
  public OutputTracker created() {
    return created;
  }

  @Override
  public Outputs<Object> newOutputs(List<FilePart> parts) {
    return this;
  }

  /** Inputs and outputs alike are read as rows of the merged schema. */
  PieceChecksums checksums(RewriteResult rewritten) {
    List<FilePart> outputs = new ArrayList<>();
    for (NewFile file : rewritten.files()) {
      FileStamp stamp = new FileStamp(DirectoryCommitter.outputOf(file).staged(), file.bytes(), 0);
      outputs.add(file.asInput(RecordCodec.encode(stamp)));
    }
    RowSource<Object> written = (part, sink) -> read(() -> stored(output, part.file()), part, sink);
    return new PieceChecksums(
        sum(piece.partsToVerify(), new RowChecksum(value -> value, context.meter()), row -> row),
        written.sum(outputs, new RowChecksum(value -> value, context.meter()), row -> row));
  }

  @Override
  public SeekableSource open(FilePart part) throws IOException {
    return ahead.open(part.file());
  }

  private static SeekableSource stored(SwapFolder folder, LiveFile file) throws IOException {
    return new StoredFile(folder, RecordCodec.decode(FileStamp.class, file.handle()));
  }

  @Override
  public FastPath<FileBinding> bind(FilePart part) {
    return part.file().rows() == 0
        ? FastPath.declined("a file has no rows")
        : target.binding(part.file().format());
  }

  @Override
  public void read(FilePart part, RowSink<Object> sink) throws IOException {
    read(() -> open(part), part, sink);
  }

  private void read(CallableRaisingIOE<SeekableSource> file, FilePart part, RowSink<Object> sink)
      throws IOException {
    // Its schema had no say in the merge.
    if (part.file().rows() == 0) {
      return;
    }
    AtomicLong rows = new AtomicLong();
    try (SeekableSource source = file.apply()) {
      FormatReader reader = directory.format(part.file().format());
      reader.read(
          source,
          part,
          target,
          row -> {
            sink.keep(row);
            rows.incrementAndGet();
          });
    }
    part.checkRows(rows.get());
  }

  @Override
  public MemoryFile<Object> newMemoryFile() throws IOException {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    return new MemoryFile<>(
        rowFile(new OutputDestination("memory", content), List.of()), content::toByteArray);
  }

  @Override
  public RowFile<Object> newRowFile() throws IOException {
    return rowFile(newDestination(), declaredOrder());
  }

  private List<SortingColumn> declaredOrder() {
    return order
        .filter(any -> piece.group().outputFormat() == DataFormat.PARQUET)
        .map(sorted -> sorted.declaration(target.parquetSchema()))
        .orElse(List.of());
  }

  @Override
  public NewFile describe(WrittenParquetFile file) {
    return describe(file.location(), file.bytes(), file.rows());
  }

  @Override
  public NewFile describe(WrittenOrcFile file) {
    return describe(file.location(), file.bytes(), file.rows());
  }

  private Map<String, FileHeader> headers() {
    Map<String, FileHeader> headers = new LinkedHashMap<>();
    for (DirectoryGroupKey.Example example : key.examples()) {
      try (SeekableSource source = new StoredFile(input, example.file())) {
        headers.put(source.location(), directory.format(example.format()).header(source));
      } catch (IOException | RuntimeException e) {
        throw Failure.rewriting(input.resolve(example.file().name()).toString(), e);
      }
    }
    return headers;
  }

  /** Its location is only the hidden name. */
  @Override
  public OutputDestination newDestination() {
    String name = directory.swaps(key.folder()).stagedName();
    created.add(key.folder() + "/" + name);
    try {
      return new OutputDestination(name, directory.create(key, name));
    } catch (IOException e) {
      throw new Failure("Cannot write in " + output.path() + ": " + Failure.describe(e), e);
    }
  }

  private RowFile<Object> rowFile(OutputDestination destination, List<SortingColumn> sorted)
      throws IOException {
    return target.open(
        destination.stream(),
        key.codec(),
        sorted,
        context.memory(),
        (bytes, rows) -> describe(destination.location(), bytes, rows));
  }

  private NewFile describe(String name, long bytes, long rows) {
    DataFormat format = piece.group().outputFormat();
    var staged = new SwapRecord.Output(name, FileNames.output(key.bucket(), format), bytes);
    return new NewFile(
        output.resolve(name).toString(), format, bytes, rows, RecordCodec.encode(staged));
  }
}

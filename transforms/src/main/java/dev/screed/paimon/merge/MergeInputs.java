package dev.screed.paimon.merge;

import dev.screed.columnar.avro.AvroBlockIndex;
import dev.screed.columnar.avro.AvroDecompressor;
import dev.screed.columnar.avro.AvroFileRows;
import dev.screed.columnar.bind.FileBinding;
import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.read.ParquetFileRows;
import dev.screed.columnar.rows.FileRows;
import dev.screed.columnar.rows.RowBatch;
import dev.screed.error.Failure;
import dev.screed.io.ReadAhead;
import dev.screed.io.ReadBuffer;
import dev.screed.io.SeekableSource;
import dev.screed.model.FastPath;
import dev.screed.model.FilePart;
import dev.screed.model.LiveFile;
import dev.screed.paimon.format.PaimonBindings;
import dev.screed.paimon.format.StorableValues;
import dev.screed.paimon.io.PaimonFileSource;
import dev.screed.paimon.merge.engine.MergeSchema;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.io.KeyValueFileReaderFactory;
import org.apache.paimon.utils.LazyField;

/** Opens a bucket's files for a merge by columns: with Screed's own decoders wherever they can. */
final class MergeInputs implements AutoCloseable {
  /** No more runs than this are expected to stay open as they are stored. */
  private static final int MOST_OPEN_RUNS = 32;

  // How much of one file to hold. Only a remote store gains by larger reads.
  private static final int LEAST_BUFFER = 256 << 10;
  private static final int LOCAL_BUFFER = 2 << 20;
  private static final int REMOTE_BUFFER = 32 << 20;

  final Set<String> declined = new LinkedHashSet<>();

  private final Map<String, AvroBlockIndex> avroIndexes = new HashMap<>();
  private final MergeJob job;
  private final MergeSchema schema;
  private final PaimonBindings bindings;
  private final ColumnWorkspace workspace;
  private final AvroDecompressor decompressor;
  private final LazyField<KeyValueFileReaderFactory> library;
  private final boolean remote;
  private final int bufferBytes;

  MergeInputs(MergeJob job) {
    this.job = job;
    this.schema = job.workspace().schema();
    this.bindings = new PaimonBindings(job.view(), job.bucket().partition());
    this.workspace = ColumnWorkspace.forReading(schema.layout(job.view().options()));
    this.decompressor = new AvroDecompressor(workspace.compression.zstd());
    this.library = new LazyField<>(job::plainReaders);
    this.remote = ReadAhead.suits(job.inputs().get(0).live().location());
    int runs =
        job.stepsThatRead().stream()
            .flatMap(step -> job.sections(step).stream())
            .mapToInt(List::size)
            .max()
            .orElse(1);
    long share = job.context().memory().heldRowsBytes() / 4 / Math.min(MOST_OPEN_RUNS, runs);
    this.bufferBytes =
        (int) Math.max(LEAST_BUFFER, Math.min(remote ? REMOTE_BUFFER : LOCAL_BUFFER, share));
  }

  MergeSchema schema() {
    return schema;
  }

  /** Begins to fetch those of some files that {@link #open} reads whole, in this order. */
  void expect(Stream<BucketFile> files) {
    readAhead(files, bufferBytes);
  }

  /** The same for {@link #openForKeys}. */
  void expectKeysOf(Stream<BucketFile> files) {
    readAhead(files, wholeForKeys());
  }

  private void readAhead(Stream<BucketFile> files, int wholeBelow) {
    List<FilePart> small =
        files
            .map(BucketFile::live)
            .filter(file -> file.bytes() < wholeBelow)
            .map(FilePart::whole)
            .toList();
    job.view().readAhead(small, job.context().memory());
  }

  private int wholeForKeys() {
    return Math.min(bufferBytes, LOCAL_BUFFER);
  }

  /** Whatever fails, now or later, names the file. */
  OpenInput open(BucketFile file, RowBatch batch) {
    return open(file, batch, bufferBytes, bufferBytes);
  }

  /** For a look at some keys. On a remote store, few large reads bring their columns. */
  OpenInput openForKeys(BucketFile file, RowBatch batch) {
    boolean byColumns = file.live().format() == DataFormat.PARQUET;
    return open(
        file,
        batch,
        byColumns ? wholeForKeys() : bufferBytes,
        remote ? file.live().bytes() : bufferBytes);
  }

  private OpenInput open(BucketFile file, RowBatch batch, int wholeBelow, long columnBuffers) {
    LiveFile live = file.live();
    ReadBuffer buffer = job.workspace().borrowBuffer();
    SeekableSource source = new Reopened(job.view().table().fileIO(), live);
    buffer.attach(source, wholeBelow / 2);
    batch.clear();
    try {
      FastPath<? extends FileRows> own;
      FastPath<FileBinding> bound = bindings.of(file.meta());
      if (bound instanceof FastPath.Taken<FileBinding> binding) {
        own =
            live.format() == DataFormat.PARQUET
                ? ParquetFileRows.open(
                    source, buffer, columnBuffers, live.rows(), binding.value(), batch, workspace)
                : avro(live, buffer, batch).bind(binding.value(), job.workspace().avroSchemas());
      } else {
        own = bound.asDeclined();
      }
      FileRows rows =
          own.objection().isEmpty()
              ? own.ifTaken().orElseThrow()
              : byLibrary(file, batch, own.reason());
      return new OpenInput(file, rows, batch, schema, () -> job.workspace().giveBack(buffer));
    } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError e) {
      throw Failure.rewriting(live.location(), e);
    }
  }

  private AvroFileRows avro(LiveFile file, ReadBuffer buffer, RowBatch batch) throws IOException {
    AvroBlockIndex index =
        avroIndexes.computeIfAbsent(file.location(), name -> new AvroBlockIndex());
    return new AvroFileRows(file.location(), buffer, file.rows(), index, batch, decompressor);
  }

  private FileRows byLibrary(BucketFile file, RowBatch batch, String reason) {
    declined.add(reason);
    job.checkSize(file);
    StorableValues storable =
        new StorableValues(job.view(), DataFormat.PARQUET, file.live().location());
    return new LibraryFileRows(file, library.get(), storable, schema, batch);
  }

  @Override
  public void close() {
    workspace.close();
  }

  /** A stream for each read, so that many runs use up neither connections nor file handles. */
  private record Reopened(FileIO io, LiveFile file) implements SeekableSource {
    @Override
    public String location() {
      return file.location();
    }

    @Override
    public long length() {
      return file.bytes();
    }

    @Override
    public void readFully(long position, byte[] into, int offset, int count) throws IOException {
      try (SeekableSource source = new PaimonFileSource(io, file)) {
        source.readFully(position, into, offset, count);
      }
    }

    @Override
    public void close() {}
  }
}

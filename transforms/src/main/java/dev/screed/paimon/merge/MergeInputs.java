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
import dev.screed.io.SeekableSource;
import dev.screed.model.FastPath;
import dev.screed.model.FilePart;
import dev.screed.model.LiveFile;
import dev.screed.paimon.format.PaimonBindings;
import dev.screed.paimon.format.StorableValues;
import dev.screed.paimon.io.PaimonFileSource;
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
  private final int bufferBytes;

  MergeInputs(MergeJob job) {
    this.job = job;
    this.schema = job.workspace().schema();
    this.bindings = new PaimonBindings(job.view(), job.bucket().partition());
    this.workspace = ColumnWorkspace.forReading(schema.layout(job.view().options()));
    this.decompressor = new AvroDecompressor(workspace.compression.zstd());
    this.library = new LazyField<>(job::plainReaders);
    List<MergeJob.BucketFile> inputs = job.inputs();
    long share =
        job.context().memory().heldRowsBytes() / 4 / Math.min(MOST_OPEN_RUNS, inputs.size());
    int most = ReadAhead.suits(inputs.get(0).live().location()) ? REMOTE_BUFFER : LOCAL_BUFFER;
    this.bufferBytes = (int) Math.max(LEAST_BUFFER, Math.min(most, share));
    job.view().readAhead(List.of(), job.context().memory());
  }

  MergeSchema schema() {
    return schema;
  }

  /** Begins to fetch those of some files that are read whole. They are opened in this order. */
  void expect(Stream<MergeJob.BucketFile> files) {
    List<FilePart> small =
        files
            .map(MergeJob.BucketFile::live)
            .filter(file -> file.bytes() < bufferBytes)
            .map(FilePart::whole)
            .toList();
    job.view().readAhead(small, job.context().memory());
  }

  /** Whatever fails, now or later, names the file. */
  OpenInput open(MergeJob.BucketFile file, RowBatch batch) {
    String location = file.live().location();
    try {
      batch.clear();
      FastPath<? extends FileRows> own = decoder(file, batch);
      if (own.objection().isEmpty()) {
        return new OpenInput(location, own.ifTaken().orElseThrow());
      }
      declined.add(own.reason());
      job.checkSize(file);
      StorableValues storable = new StorableValues(job.view(), DataFormat.PARQUET, location);
      return new OpenInput(
          location, new LibraryFileRows(file, library.get(), storable, schema, batch));
    } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError e) {
      throw Failure.rewriting(location, e);
    }
  }

  private FastPath<? extends FileRows> decoder(MergeJob.BucketFile file, RowBatch batch)
      throws IOException {
    FastPath<FileBinding> bound = bindings.of(file.meta());
    if (!(bound instanceof FastPath.Taken<FileBinding> binding)) {
      return bound.asDeclined();
    }
    LiveFile live = file.live();
    SeekableSource source = new Reopened(job.view().table().fileIO(), live);
    if (live.format() == DataFormat.PARQUET) {
      return ParquetFileRows.open(
          source, live.rows(), binding.value(), batch, bufferBytes, workspace);
    }
    AvroBlockIndex index =
        avroIndexes.computeIfAbsent(live.location(), name -> new AvroBlockIndex());
    return new AvroFileRows(source, live.rows(), index, batch, bufferBytes, decompressor)
        .bind(binding.value(), job.workspace().avroSchemas());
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

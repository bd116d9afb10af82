package dev.screed.paimon.format;

import dev.screed.columnar.bind.FileBinding;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.io.SeekableSource;
import dev.screed.model.FastPath;
import dev.screed.model.FilePart;
import dev.screed.model.LiveFile;
import dev.screed.paimon.io.PaimonFileSource;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.rewrite.RewriteInputs;
import java.io.IOException;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.fs.Path;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.types.RowType;

/** A partition's files as the fast paths read them, for outputs of one type. */
public abstract class ColumnarInputs implements RewriteInputs<InternalRow> {
  protected final PaimonTableView view;
  protected final PaimonBucket bucket;
  protected final CoreOptions options;
  protected final RowType fileType;
  private final PaimonBindings bindings;

  public ColumnarInputs(
      PaimonTableView view, PaimonBucket bucket, CoreOptions options, RowType fileType) {
    this.view = view;
    this.bucket = bucket;
    this.bindings = new PaimonBindings(view, bucket.partition());
    this.options = options;
    this.fileType = fileType;
  }

  @Override
  public final SeekableSource open(FilePart part) throws IOException {
    return new PaimonFileSource(view.table().fileIO(), part.file());
  }

  @Override
  public final FastPath<FileBinding> bind(FilePart part) {
    return bindings.of(PaimonFileHandle.metaOf(part.file()));
  }

  public final ParquetLayout layout() {
    return view.parquetLayout(options, fileType);
  }

  @Override
  public final MemoryFile<InternalRow> newMemoryFile() throws IOException {
    ParquetInMemory file = new ParquetInMemory(options, fileType);
    return new MemoryFile<>(file, file::content);
  }

  /** Takes a row with its position in the file. */
  protected interface RowAction<T> {
    void on(T row, long position) throws IOException;
  }

  protected final ExactFormats formats() {
    return new ExactFormats(view.table(), view.outputFormat());
  }

  protected final void checkSize(FilePart part) throws IOException {
    LiveFile file = part.file();
    PaimonFileSource.checkSize(view.table().fileIO(), new Path(file.location()), file.bytes());
  }

  /** Closes the reader, and holds the part to its recorded number of rows. */
  protected static <T> void readAll(FilePart part, RecordReader<T> reader, RowAction<T> action)
      throws IOException {
    long position = 0;
    try (reader) {
      for (var batch = reader.readBatch(); batch != null; batch = reader.readBatch()) {
        for (T row = batch.next(); row != null; row = batch.next()) {
          action.on(row, position++);
        }
        batch.releaseBatch();
      }
    }
    part.checkRows(position);
  }
}

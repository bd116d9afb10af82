package dev.screed.paimon;

import dev.screed.columnar.Binding;
import dev.screed.columnar.ColumnarRewrite;
import dev.screed.columnar.Source;
import dev.screed.table.FilePart;
import java.io.IOException;
import java.util.Optional;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.types.RowType;

/** A partition's files as the fast paths read them, for outputs of one type. */
abstract class ColumnarInputs implements ColumnarRewrite.Inputs<InternalRow> {
  private final TableView view;
  private final Bindings bindings;
  private final CoreOptions options;
  private final RowType fileType;

  ColumnarInputs(TableView view, Bucket bucket, CoreOptions options, RowType fileType) {
    this.view = view;
    this.bindings = new Bindings(view, bucket.partition());
    this.options = options;
    this.fileType = fileType;
  }

  @Override
  public final Source open(FilePart part) throws IOException {
    return new DataSource(view.table().fileIO(), part.file());
  }

  @Override
  public final Optional<Binding> bind(FilePart part) {
    return bindings.of(FileHandle.metaOf(part.file()));
  }

  @Override
  public final ColumnarRewrite.MemoryFile<InternalRow> newMemoryFile() throws IOException {
    ParquetInMemory file = new ParquetInMemory(options, fileType);
    return new ColumnarRewrite.MemoryFile<>(file, file::content);
  }
}

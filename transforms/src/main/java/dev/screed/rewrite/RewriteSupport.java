package dev.screed.rewrite;

import dev.screed.columnar.orc.copy.OrcLayout;
import dev.screed.columnar.orc.copy.WrittenOrcFile;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.write.ParquetFiles;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.FilePart;
import dev.screed.model.NewFile;
import dev.screed.model.RewriteResult;
import dev.screed.sort.TracedSorter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOSupplier;

/** All that a table kind supplies to the {@link RewriteDriver} for one piece. */
public interface RewriteSupport<R> extends RewriteInputs<R> {
  /** Makes new files, tells {@link #created} of each, and describes them for the commit. */
  interface Outputs<R> extends ParquetFiles {
    /** A file for the library's own writer. */
    RowFile<R> newRowFile() throws IOException;

    NewFile describe(WrittenOrcFile file) throws IOException;

    /** An ORC file that takes batches. A kind that has none objects to fast paths into ORC. */
    default RowFile<OrcRewrite.Rows> newOrcFile(double bytesPerRow) {
      throw new UnsupportedOperationException();
    }
  }

  /** Why no file of the piece can take a fast path, if that is so. */
  Optional<String> whyNoFastPaths();

  /** How the fast paths write Parquet. For ORC outputs only its schema counts. */
  ParquetLayout layout();

  /**
   * How these ORC files are joined, unless the table needs more than their streams copied, or has
   * settings that only its library's writer honours.
   */
  Optional<OrcLayout> orcLayout(List<FilePart> parts, MemoryBudget memory) throws IOException;

  /** Present where that is the fastest way for these parts, unless they are sorted. */
  default Optional<? extends BatchCopy<?>> batchCopy(List<FilePart> parts) {
    return Optional.empty();
  }

  /** Empty where rows stay in the order in which they are read. */
  Optional<? extends RowOrder<R>> order();

  /** Makes the file for a sort's {@link TracedSorter trace}, if the kind's commit may need one. */
  default Optional<IOSupplier<OutputStream>> sortTrace() {
    return Optional.empty();
  }

  /** The outputs of one attempt at some parts. */
  Outputs<R> newOutputs(List<FilePart> parts);

  OutputTracker created();

  /** Adds what the kind's commit needs. It may still write files. */
  default RewriteResult complete(RewriteResult written) throws IOException {
    return written;
  }
}

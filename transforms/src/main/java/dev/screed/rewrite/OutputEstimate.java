package dev.screed.rewrite;

import dev.screed.columnar.parquet.write.ParquetFiles;
import dev.screed.columnar.parquet.write.WrittenParquetFile;
import dev.screed.config.Settings;
import dev.screed.config.SizeRules;
import dev.screed.error.Secrets;
import dev.screed.io.OutputDestination;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.serde.Bytes;
import dev.screed.spi.WriterContext;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Estimates what a table's files will come to, on their way to the listing. Avro's bytes say little
 * about Parquet's, so Avro files wait until the start of the largest one has really been
 * transcoded, into nothing. The same table so gives the same estimate, in whatever order it is
 * listed.
 */
public final class OutputEstimate {
  private static final Logger LOG = LoggerFactory.getLogger(OutputEstimate.class);
  private static final long LARGEST_SAMPLE = 2 << 20;

  /** Returns the bytes of column data that a part comes to: see {@link #sample}. */
  public interface Sampler {
    long columnBytes(Group group, FilePart part) throws IOException;
  }

  private record Waiting(Group group, LiveFile file) {}

  private final List<Waiting> avro = new ArrayList<>();
  private final BiConsumer<Group, LiveFile> listing;
  private final boolean mayReadRows;

  public OutputEstimate(BiConsumer<Group, LiveFile> listing, Settings settings) {
    this.mayReadRows = !settings.health();
    this.listing = listing;
  }

  public void add(Group group, LiveFile file) {
    if (mayReadRows
        && file.format() == DataFormat.AVRO
        && group.outputFormat() != DataFormat.AVRO) {
      avro.add(new Waiting(group, file));
    } else {
      pass(group, file, 1);
    }
  }

  public void finish(Sampler sampler) {
    Comparator<LiveFile> bySize =
        Comparator.comparingLong(LiveFile::bytes).thenComparing(LiveFile::location);
    Optional<Waiting> largest = avro.stream().max(Comparator.comparing(Waiting::file, bySize));
    double ratio = largest.map(sample -> ratio(sample, sampler)).orElse(1.0);
    avro.forEach(waiting -> pass(waiting.group, waiting.file, ratio));
  }

  /** The bytes of column data that a part comes to. Nothing is stored. */
  public static <R> long sample(RewriteSupport<R> kind, FilePart part) throws IOException {
    ParquetFiles nowhere =
        new ParquetFiles() {
          @Override
          public OutputDestination newDestination() {
            return new OutputDestination("", OutputStream.nullOutputStream());
          }

          @Override
          public NewFile describe(WrittenParquetFile file) {
            List<BlockMetaData> groups = file.footer().getBlocks();
            long columns = groups.stream().mapToLong(BlockMetaData::getCompressedSize).sum();
            return new NewFile("", DataFormat.PARQUET, columns, file.rows(), Bytes.EMPTY);
          }
        };
    SizeRules sizes = SizeRules.of(kind.layout().rowGroupBytes());
    RewriteJob<R> job = new RewriteJob<>(kind, List.of(part), sizes, WriterContext.DETACHED);
    return ColumnarRewrite.run(job, kind.layout(), nowhere).files().stream()
        .mapToLong(NewFile::bytes)
        .sum();
  }

  private static double ratio(Waiting sample, Sampler sampler) {
    FilePart part =
        new FilePart(sample.file.forSampling(), 0, Math.min(sample.file.bytes(), LARGEST_SAMPLE));
    try {
      return (double) sampler.columnBytes(sample.group, part) / part.bytes();
    } catch (IOException | RuntimeException e) {
      // If the file is damaged, its own group will say so.
      LOG.info("Cannot sample {}", Secrets.hide(sample.file.location()), Secrets.hide(e));
      return 1;
    }
  }

  private void pass(Group group, LiveFile file, double ratio) {
    double surviving = 1 - (double) file.deletedRows() / Math.max(1, file.rows());
    listing.accept(group, file.withOutputBytes(Math.round(file.bytes() * surviving * ratio)));
  }
}

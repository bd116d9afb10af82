package dev.screed.benchmarks;

import dev.screed.benchmarks.tables.FileShape;
import dev.screed.benchmarks.tables.IcebergEvents;
import dev.screed.benchmarks.tables.TableFolder;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.UUID;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/** {@link Scale} for Iceberg. Every entry carries the column metrics of one real file. */
public final class IcebergScale implements Scale.Format {
  private static final int FILES_PER_COMMIT = 10_000;

  public static void main(String[] args) throws Exception {
    Scale.run(new IcebergScale(), args);
  }

  @Override
  public TableRef table(int files) throws Exception {
    return TableFolder.table(
        "iceberg-scale-" + files,
        location ->
            fill(
                IcebergEvents.create(location),
                files,
                new FileShape(0, 0, 0, 0, 1000),
                (model, entry) -> entry));
  }

  @Override
  public long list(TableRef table) throws IOException {
    try (CloseableIterable<FileScanTask> tasks = IcebergEvents.load(table).newScan().planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false).count();
    }
  }

  /** Each entry has a real file of 10 rows, which is a link to one of a few. */
  static void fillWithLinks(Table table, int files) throws IOException {
    FileShape shape = new FileShape(0, 0, 0, 0, 10);
    fill(
        table,
        files,
        shape,
        (model, entry) -> {
          Path link = Path.of(entry.location());
          Files.createDirectories(link.getParent());
          Files.createLink(link, Path.of(model.location()));
          return DataFiles.builder(table.spec())
              .copy(entry)
              .withFileSizeInBytes(model.fileSizeInBytes())
              .build();
        });
  }

  private interface Placing {
    DataFile of(DataFile model, DataFile entry) throws IOException;
  }

  private static void fill(Table table, int files, FileShape shape, Placing placing)
      throws IOException {
    Random random = new Random(1);
    for (int first = 0; first < files; first += FILES_PER_COMMIT) {
      DataFile model = IcebergEvents.write(table, shape, FileFormat.PARQUET);
      AppendFiles append = table.newFastAppend();
      for (int file = first; file < Math.min(files, first + FILES_PER_COMMIT); file++) {
        int group = file / Scale.FILES_PER_GROUP;
        StructLike partition =
            IcebergEvents.partition(table, group / FileShape.BUCKETS, group % FileShape.BUCKETS);
        String name = "00000-0-" + new UUID(random.nextLong(), random.nextLong()) + ".parquet";
        DataFile entry =
            DataFiles.builder(table.spec())
                .copy(model)
                .withPartition(partition)
                .withPath(table.locationProvider().newDataLocation(table.spec(), partition, name))
                .withFileSizeInBytes(1 + random.nextInt(8 << 20))
                .build();
        append.appendFile(placing.of(model, entry));
      }
      append.commit();
    }
  }
}

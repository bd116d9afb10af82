package dev.screed.iceberg;

import dev.screed.contract.RivalsContract;
import dev.screed.table.DataFormat;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

class IcebergRivalsTest extends RivalsContract {
  @Override
  protected LiveTable create() {
    return new Upserted(TestTable.partitioned(folder, 2));
  }

  private record Upserted(TestTable table) implements LiveTable {
    @Override
    public Compact compact() {
      return table.compact();
    }

    /** As Flink's sink does it: new rows, and equality deletes of their keys, in one commit. */
    @Override
    public void upsert(Map<Long, Long> changes) throws IOException {
      RowDelta delta = table.table().newRowDelta();
      for (List<Long> keys :
          changes.keySet().stream()
              .collect(Collectors.groupingBy(key -> partitionOf(key)))
              .values()) {
        List<Record> rows =
            keys.stream()
                .map(
                    key ->
                        table.row(key, partitionOf(key), Objects.toString(changes.get(key), null)))
                .toList();
        List<Record> kept = rows.stream().filter(row -> row.get(2) != null).toList();
        DataFile file = table.write(DataFormat.AVRO, kept.isEmpty() ? rows : kept, Map.of());
        delta.addDeletes(table.writeKeys(file, DataFormat.PARQUET, List.of("id"), rows));
        if (!kept.isEmpty()) {
          delta.addRows(file);
        }
      }
      delta.commit();
    }

    @Override
    public Set<Long> meddle(Random random) throws IOException {
      Table now = table.table();
      try {
        switch (random.nextInt(5)) {
          case 0 -> toggleColumn(now);
          case 1 -> now.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(20).commit();
          case 2 -> now.rewriteManifests().clusterBy(file -> 0).commit();
          case 3 -> rewritePartition(now, partitionOf(random.nextInt(2)));
          default -> {
            return deleteOneByPosition(now);
          }
        }
      } catch (ValidationException | CommitFailedException e) {
        // A writer that names existing files, or changes the schema, may have to try again.
        return Set.of();
      }
      return Set.of();
    }

    private static void toggleColumn(Table now) {
      UpdateSchema update = now.updateSchema();
      (now.schema().findField("extra") == null
              ? update.addColumn("extra", Types.IntegerType.get())
              : update.deleteColumn("extra"))
          .commit();
    }

    private void rewritePartition(Table now, String partition) throws IOException {
      Snapshot from = now.currentSnapshot();
      Expression filter = Expressions.equal("part", partition);
      List<Record> rows =
          all(
              IcebergGenerics.read(now)
                  .useSnapshot(from.snapshotId())
                  .project(now.schema())
                  .where(filter)
                  .build());
      RewriteFiles rewrite =
          now.newRewrite()
              .validateFromSnapshot(from.snapshotId())
              .dataSequenceNumber(from.sequenceNumber());
      all(now.newScan().useSnapshot(from.snapshotId()).filter(filter).planFiles())
          .forEach(task -> rewrite.deleteFile(task.file()));
      rewrite.addFile(table.write(DataFormat.PARQUET, rows, Map.of())).commit();
    }

    private Set<Long> deleteOneByPosition(Table now) throws IOException {
      long from = now.currentSnapshot().snapshotId();
      Schema located =
          new Schema(
              now.schema().findField("id"),
              MetadataColumns.FILE_PATH,
              MetadataColumns.ROW_POSITION);
      Record row = all(IcebergGenerics.read(now).useSnapshot(from).project(located).build()).get(0);
      DataFile file =
          all(now.newScan().useSnapshot(from).planFiles()).stream()
              .map(FileScanTask::file)
              .filter(live -> live.location().equals(row.get(1)))
              .findFirst()
              .orElseThrow();
      now.newRowDelta()
          .validateFromSnapshot(from)
          .validateDataFilesExist(List.of(file.location()))
          .addDeletes(table.writePositions(Map.of(file, List.of((Long) row.get(2)))).get(0))
          .commit();
      return Set.of((Long) row.get(0));
    }

    @Override
    public Map<Long, Long> read() throws IOException {
      return table.rows().stream()
          .map(row -> row.split("\\|"))
          .collect(Collectors.toMap(row -> Long.valueOf(row[0]), row -> Long.valueOf(row[2])));
    }

    @Override
    public long deleteFiles() {
      return table.deleteFiles();
    }

    private static <T> List<T> all(CloseableIterable<T> items) throws IOException {
      try (items) {
        return StreamSupport.stream(items.spliterator(), false).toList();
      }
    }
  }
}

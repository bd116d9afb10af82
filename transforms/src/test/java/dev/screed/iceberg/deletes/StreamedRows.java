package dev.screed.iceberg.deletes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.iceberg.TestTable;
import dev.screed.io.Stores;
import dev.screed.table.DataFormat;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * The other writers of a table, and the rows that they mean it to have. Each id is in one row,
 * whose partition follows from it.
 */
final class StreamedRows {
  private static final int PARTITIONS = 2;

  /** A row as a reader finds it. */
  private record Found(String file, long position, Record row) {
    long id() {
      return row.get(0, Long.class);
    }
  }

  /** A rival's rewrite, whose commit is still to come. */
  private record Rewrite(Snapshot planned, List<DataFile> inputs, DataFile output) {}

  final TestTable table;
  private final NavigableMap<Long, String> model = new TreeMap<>();
  private final Map<String, Object> rowIds = new HashMap<>();
  private final Random random;
  private final boolean vectors;
  private final boolean onlyParquet;
  private @Nullable Rewrite rival;
  private long nextId;
  private long nextValue;

  /** Its first spec has no fields, and an equality delete in that one applies to all partitions. */
  StreamedRows(
      String location, Random random, Map<String, String> properties, boolean onlyParquet) {
    Table made =
        new HadoopTables(Stores.configuration())
            .create(TestTable.SCHEMA, PartitionSpec.unpartitioned(), properties, location);
    made.updateSpec().addField("part").commit();
    this.table = new TestTable(made, TableRef.path(location));
    this.random = random;
    this.onlyParquet = onlyParquet;
    this.vectors = TableUtil.formatVersion(made) >= 3;
  }

  /** As {@code id|data}, by id. */
  List<String> expected() {
    return model.entrySet().stream().map(row -> row.getKey() + "|" + row.getValue()).toList();
  }

  /** Also holds each row to the row id that it first had. */
  void check() throws IOException {
    List<Found> rows = read();
    assertThat(rows.stream().map(found -> found.id() + "|" + found.row.get(2)).toList())
        .isEqualTo(expected());
    for (Found found : vectors ? rows : List.<Found>of()) {
      Object id = found.row.getField(MetadataColumns.ROW_ID.name());
      assertThat(rowIds.computeIfAbsent(found.row.get(2, String.class), data -> id))
          .as("the row id of %s", found)
          .isNotNull()
          .isEqualTo(id);
    }
  }

  void append(int count) throws IOException {
    int partition = random.nextInt(PARTITIONS);
    List<Long> ids =
        LongStream.range(nextId, nextId + count)
            .map(n -> n * PARTITIONS + partition)
            .boxed()
            .toList();
    nextId += count;
    table.table().newAppend().appendFile(write(ids)).commit();
  }

  /** What Flink's sink commits: the keys, their new rows, and by position a row that came twice. */
  void upsert() throws IOException {
    List<Long> ids = someIds(random.nextInt(PARTITIONS));
    if (ids.isEmpty()) {
      return;
    }
    boolean twice = random.nextInt(3) == 0;
    DataFile rows =
        write(twice ? Stream.concat(Stream.of(ids.get(0)), ids.stream()).toList() : ids);
    RowDelta delta =
        newDelta()
            .addRows(rows)
            .addDeletes(
                table.writeKeys(
                    rows,
                    format(),
                    random.nextBoolean() ? List.of("id") : List.of("id", "part"),
                    keys(ids)));
    if (twice) {
      table.writePositions(Map.of(rows, List.of(0L))).forEach(delta::addDeletes);
    }
    delta.commit();
  }

  void deleteKeysEverywhere() throws IOException {
    List<Long> ids = Stream.concat(someIds(0).stream(), someIds(1).stream()).toList();
    if (!ids.isEmpty()) {
      DataFile nowhere =
          DataFiles.builder(table.table().specs().get(0))
              .withPath("none.parquet")
              .withFileSizeInBytes(0)
              .withRecordCount(0)
              .build();
      table.deleteKeys(nowhere, format(), List.of("id"), keys(ids));
      ids.forEach(model::remove);
    }
  }

  /**
   * In version 2, one delete file names all the data files, and so has no bounds on their paths.
   */
  void deletePositions() throws IOException {
    Set<Long> ids = Set.copyOf(someIds(random.nextInt(PARTITIONS)));
    if (ids.isEmpty()) {
      return;
    }
    Map<String, List<Long>> byFile =
        read().stream()
            .filter(found -> ids.contains(found.id()))
            .collect(
                groupingBy(Found::file, Collectors.mapping(Found::position, Collectors.toList())));
    Map<DataFile, List<Long>> positions = new HashMap<>();
    RowDelta delta = newDelta().validateDataFilesExist(byFile.keySet());
    for (FileScanTask task : tasks()) {
      List<Long> own = byFile.get(task.file().location());
      if (own != null) {
        positions.put(task.file(), own);
        for (DeleteFile old : task.deletes().stream().filter(ContentFileUtil::isDV).toList()) {
          new BaseDeleteLoader(table.table().io()::newInputFile)
              .loadPositionDeletes(List.of(old), task.file().location())
              .forEach(own::add);
          delta.removeDeletes(old);
        }
      }
    }
    table.writePositions(positions).forEach(delta::addDeletes);
    delta.commit();
    ids.forEach(model::remove);
  }

  /** One call reads and writes, and the next commits with the sequence number of the first. */
  void rewriteAsRival() throws IOException {
    if (rival == null) {
      rival = planRival();
      return;
    }
    RewriteFiles rewrite =
        table
            .table()
            .newRewrite()
            .validateFromSnapshot(rival.planned.snapshotId())
            .dataSequenceNumber(rival.planned.sequenceNumber())
            .addFile(rival.output);
    rival.inputs.forEach(rewrite::deleteFile);
    rival = null;
    try {
      rewrite.commit();
    } catch (ValidationException e) {
      // It has lost, which changes no row either.
    }
  }

  /**
   * By id, since Iceberg's expiry by age deletes a file of vectors as soon as one of them has gone.
   */
  void expire() {
    List<Long> newestFirst = SnapshotUtil.currentAncestorIds(table.table());
    ExpireSnapshots expiry = table.table().expireSnapshots();
    newestFirst.stream().skip(1 + random.nextInt(8)).forEach(expiry::expireSnapshotId);
    expiry.commit();
  }

  List<FileScanTask> tasks() throws IOException {
    try (CloseableIterable<FileScanTask> tasks = table.table().newScan().planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false)
          .sorted(Comparator.comparing(task -> task.file().dataSequenceNumber()))
          .toList();
    }
  }

  private @Nullable Rewrite planRival() throws IOException {
    String partition = "p" + random.nextInt(PARTITIONS);
    List<DataFile> inputs =
        tasks().stream()
            .map(FileScanTask::file)
            .filter(
                file ->
                    partition.equals(file.partition().get(0, String.class))
                        && random.nextInt(3) == 0)
            .toList();
    Set<String> locations = inputs.stream().map(DataFile::location).collect(toSet());
    List<Record> rows =
        read().stream().filter(found -> locations.contains(found.file)).map(Found::row).toList();
    return rows.isEmpty()
        ? null
        : new Rewrite(
            table.table().currentSnapshot(),
            inputs,
            table.write(DataFormat.PARQUET, stored(), rows, Map.of()));
  }

  private Schema stored() {
    return vectors ? MetadataColumns.schemaWithRowLineage(TestTable.SCHEMA) : TestTable.SCHEMA;
  }

  private List<Found> read() throws IOException {
    Schema schema =
        TypeUtil.join(
            stored(), new Schema(MetadataColumns.FILE_PATH, MetadataColumns.ROW_POSITION));
    int file = stored().columns().size();
    List<Found> rows = new ArrayList<>();
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(table.table()).project(schema).build()) {
      records.forEach(
          row -> rows.add(new Found(row.get(file).toString(), row.get(file + 1, Long.class), row)));
    }
    rows.sort(Comparator.comparingLong(Found::id));
    return rows;
  }

  private RowDelta newDelta() {
    return table
        .table()
        .newRowDelta()
        .validateFromSnapshot(table.table().currentSnapshot().snapshotId());
  }

  private DataFile write(List<Long> ids) throws IOException {
    List<Record> rows = new ArrayList<>();
    for (long id : ids) {
      model.put(id, UUID.nameUUIDFromBytes(Long.toString(nextValue++).getBytes(UTF_8)).toString());
      rows.add(table.row(id, "p" + id % PARTITIONS, model.get(id)));
    }
    return table.write(
        format(),
        rows,
        Map.of(
            TableProperties.PARQUET_PAGE_ROW_LIMIT,
            "100",
            TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
            "8000"));
  }

  private List<Record> keys(List<Long> ids) {
    return ids.stream().map(id -> table.row(id, "p" + id % PARTITIONS)).toList();
  }

  private List<Long> someIds(int partition) {
    List<Long> ids =
        new ArrayList<>(
            model.keySet().stream().filter(id -> id % PARTITIONS == partition).toList());
    Collections.shuffle(ids, random);
    return ids.subList(0, Math.min(ids.size(), 1 + random.nextInt(12)));
  }

  private DataFormat format() {
    return List.of(DataFormat.PARQUET, DataFormat.PARQUET, DataFormat.AVRO, DataFormat.ORC)
        .get(random.nextInt(onlyParquet ? 1 : 4));
  }
}

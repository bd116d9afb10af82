package dev.screed.paimon.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.RowText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.paimon.KeyValue;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.DeletionVectorsIndexFile;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;
import org.apache.paimon.utils.ProjectedRow;

/** Reads a primary-key table with Paimon, as users do and file by file. */
final class TwinReading {
  private record Bucket(BinaryRow partition, int number) {}

  private final PaimonTable source;
  private final FileStoreTable table;
  private final KeyValueFileStore store;
  private final RowType keyType;
  private final RowType rowType;

  TwinReading(PaimonTable source) {
    this.source = source;
    this.table = source.load();
    this.store = (KeyValueFileStore) table.store();
    // A retraction can have nulls in any column.
    this.rowType =
        new RowType(
            table.rowType().getFields().stream()
                .map(field -> field.newType(field.type().nullable()))
                .toList());
    this.keyType = new RowType(table.schema().trimmedPrimaryKeysFields());
  }

  /** Without the kinds: a batch read shows +U or +I for the same row, by how it was merged. */
  List<String> rows() throws IOException {
    List<String> rows = new ArrayList<>();
    try (RecordReader<InternalRow> reader = table.newRead().createReader(table.newScan().plan())) {
      reader.forEachRemaining(row -> rows.add(text(row)));
    }
    return rows.stream().sorted().toList();
  }

  /** What a streaming read gives after a snapshot: by key, and for each key in its order. */
  List<String> changelogAfter(long snapshot) throws IOException {
    int[] key = table.schema().projection(table.primaryKeys());
    RowType wholeKey = rowType.project(key);
    List<Map.Entry<String, String>> changes = new ArrayList<>();
    StreamTableScan scan = table.newReadBuilder().newStreamScan();
    scan.restore(snapshot + 1);
    for (long last = source.latest().id(); scan.checkpoint() <= last; ) {
      try (RecordReader<InternalRow> reader = table.newRead().createReader(scan.plan())) {
        reader.forEachRemaining(
            row ->
                changes.add(
                    Map.entry(
                        RowText.of(ProjectedRow.from(key).replaceRow(row), wholeKey),
                        row.getRowKind().shortString() + text(row))));
      }
    }
    return changes.stream().sorted(Map.Entry.comparingByKey()).map(Map.Entry::getValue).toList();
  }

  /**
   * Every stored row that no vector marks, with its level and sequence number. On the way it checks
   * the metadata of the files that are not {@code trusted}.
   */
  List<String> storedRows(Set<String> trusted) throws IOException {
    Map<String, DeletionVector> vectors = vectors();
    List<String> stored = new ArrayList<>();
    for (ManifestEntry entry : source.entries()) {
      List<KeyValue> rows = read(entry);
      if (!trusted.contains(entry.fileName())) {
        checkMetadata(entry.file(), rows);
      }
      DeletionVector vector = vectors.get(entry.fileName());
      for (int position = 0; position < rows.size(); position++) {
        KeyValue row = rows.get(position);
        if (vector == null || !vector.isDeleted(position)) {
          stored.add(
              RowText.of(row.key(), keyType)
                  + (" bucket " + entry.bucket() + " level " + entry.level())
                  + (" #" + row.sequenceNumber() + (row.isAdd() ? " +" : " -"))
                  + text(row.value()));
        }
      }
    }
    return stored.stream().sorted().toList();
  }

  void checkLevelsAreSortedRuns() {
    Comparator<InternalRow> keys = store.newKeyComparator();
    Map<List<Object>, DataFileMeta> last = new HashMap<>();
    List<ManifestEntry> entries = new ArrayList<>(source.entries());
    entries.sort(Comparator.comparing(entry -> entry.file().minKey(), keys));
    for (ManifestEntry entry : entries) {
      DataFileMeta before =
          last.put(List.of(entry.partition(), entry.bucket(), entry.level()), entry.file());
      if (before != null && entry.level() > 0) {
        assertThat(keys.compare(before.maxKey(), entry.file().minKey()))
            .as("%s ends before %s starts", before.fileName(), entry.fileName())
            .isNegative();
      }
    }
  }

  /** A map's entries are sorted, since Paimon's Avro reader does not keep their order. */
  private String text(InternalRow row) {
    List<String> columns = new ArrayList<>();
    for (int i = 0; i < rowType.getFieldCount(); i++) {
      DataType type = rowType.getTypeAt(i);
      Object value = InternalRowUtils.get(row, i, type);
      columns.add(
          value instanceof InternalMap map ? text(map, (MapType) type) : RowText.of(value, type));
    }
    return columns.toString();
  }

  private static String text(InternalMap map, MapType type) {
    InternalArray keys = map.keyArray();
    InternalArray values = map.valueArray();
    DataType held = type.getValueType();
    return IntStream.range(0, map.size())
        .mapToObj(
            i -> keys.getString(i) + "=" + RowText.of(InternalRowUtils.get(values, i, held), held))
        .sorted()
        .collect(Collectors.joining(", ", "{", "}"));
  }

  private Map<String, DeletionVector> vectors() {
    IndexFileHandler handler = store.newIndexFileHandler();
    List<IndexManifestEntry> indexes =
        handler.scan(source.latest(), DeletionVectorsIndexFile.DELETION_VECTORS_INDEX);
    assertThat(indexes.stream().map(index -> new Bucket(index.partition(), index.bucket())))
        .as("the buckets of the vectors' index files")
        .doesNotHaveDuplicates();
    Map<String, DeletionVector> vectors = new HashMap<>();
    for (IndexManifestEntry index : indexes) {
      vectors.putAll(
          handler.readAllDeletionVectors(
              index.partition(), index.bucket(), List.of(index.indexFile())));
    }
    assertThat(vectors.keySet()).as("files with vectors").isSubsetOf(source.names());
    return vectors;
  }

  private List<KeyValue> read(ManifestEntry entry) throws IOException {
    InternalRowSerializer keys = new InternalRowSerializer(keyType);
    InternalRowSerializer values = new InternalRowSerializer(rowType);
    List<KeyValue> rows = new ArrayList<>();
    try (RecordReader<KeyValue> reader =
        store
            .newReaderFactoryBuilder()
            .build(entry.partition(), entry.bucket(), DeletionVector.emptyFactory())
            .createRecordReader(entry.file())) {
      reader.forEachRemaining(
          row ->
              rows.add(
                  new KeyValue()
                      .replace(
                          keys.toBinaryRow(row.key()).copy(),
                          row.sequenceNumber(),
                          row.valueKind(),
                          values.toBinaryRow(row.value()).copy())));
    }
    return rows;
  }

  private void checkMetadata(DataFileMeta file, List<KeyValue> rows) {
    String name = file.fileName();
    assertThat(rows.size()).as("rows of %s", name).isPositive().isEqualTo(file.rowCount());
    assertThat(file.level()).as("level of %s", name).isPositive();
    assertThat(file.schemaId()).as("schema of %s", name).isEqualTo(table.schema().id());
    List<InternalRow> keys = rows.stream().map(KeyValue::key).toList();
    Comparator<InternalRow> order = store.newKeyComparator();
    for (int i = 1; i < keys.size(); i++) {
      if (order.compare(keys.get(i - 1), keys.get(i)) >= 0) {
        throw new AssertionError("Key %d of %s is not above the one before".formatted(i, name));
      }
    }
    assertThat(List.of(RowText.of(file.minKey(), keyType), RowText.of(file.maxKey(), keyType)))
        .as("first and last key of %s", name)
        .containsExactly(
            RowText.of(keys.get(0), keyType), RowText.of(keys.get(keys.size() - 1), keyType));
    LongSummaryStatistics numbers =
        rows.stream().collect(Collectors.summarizingLong(KeyValue::sequenceNumber));
    assertThat(List.of(file.minSequenceNumber(), file.maxSequenceNumber()))
        .as("sequence numbers of %s", name)
        .containsExactly(numbers.getMin(), numbers.getMax());
    assertThat(file.deleteRowCount())
        .as("retractions in %s", name)
        .contains(rows.stream().filter(row -> !row.isAdd()).count());
    checkStatistics(name, file.keyStats(), keyType, keys);
    if (file.valueStatsCols() == null) {
      checkStatistics(
          name, file.valueStats(), rowType, rows.stream().map(KeyValue::value).toList());
    }
  }

  /** Scans skip files by these. Paimon keeps none of nested columns, and orders floats its way. */
  private static void checkStatistics(
      String file, SimpleStats statistics, RowType type, List<InternalRow> rows) {
    for (int column = 0; column < type.getFieldCount(); column++) {
      DataType held = type.getTypeAt(column);
      DataTypeRoot root = held.getTypeRoot();
      if (root.name().matches("ARRAY|MAP|ROW|FLOAT|DOUBLE")) {
        continue;
      }
      String name = type.getFieldNames().get(column) + " in " + file;
      Object least = InternalRowUtils.get(statistics.minValues(), column, held);
      Object most = InternalRowUtils.get(statistics.maxValues(), column, held);
      long nulls = 0;
      for (InternalRow row : rows) {
        Object value = InternalRowUtils.get(row, column, held);
        if (value == null) {
          nulls++;
        } else if ((least != null && compare(least, value) > 0)
            || (most != null && compare(most, value) < 0)) {
          throw new AssertionError(
              "%s has %s, outside %s to %s"
                  .formatted(
                      name,
                      RowText.of(value, held),
                      RowText.of(least, held),
                      RowText.of(most, held)));
        }
      }
      if (!statistics.nullCounts().isNullAt(column)) {
        assertThat(statistics.nullCounts().getLong(column))
            .as("nulls of %s", name)
            .isEqualTo(nulls);
      }
    }
  }

  @SuppressWarnings("unchecked") // Both are of one column.
  private static int compare(Object one, Object other) {
    return one instanceof byte[] bytes
        ? Arrays.compareUnsigned(bytes, (byte[]) other)
        : ((Comparable<Object>) one).compareTo(other);
  }
}

package dev.screed.iceberg.upkeep;

import static java.util.Objects.requireNonNullElse;

import dev.screed.columnar.avro.AvroFieldScan;
import dev.screed.config.RequestedOrder;
import dev.screed.iceberg.table.IcebergRowOrder;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.io.SeekableSource;
import dev.screed.memory.SpillFolder;
import dev.screed.sort.BinaryKey;
import dev.screed.sort.EntryCursor;
import dev.screed.sort.SortSettings;
import dev.screed.sort.Sorter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryData;
import org.apache.avro.io.DecoderFactory;
import org.apache.hadoop.util.functional.ConsumerRaisingIOE;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.avro.InternalReader;
import org.apache.iceberg.types.Types;

/**
 * Sorts the live entries of one spec's manifests by partition, as the bytes that a new manifest
 * will hold. Making objects of their statistics, and bytes again, would take four times as long.
 * Only what an entry inherits from its manifest is filled in.
 */
final class EncodedEntries implements Closeable {
  private static final int STATUS = 0;
  private static final int SNAPSHOT_ID = 1;
  private static final int DATA_FILE = 2;
  private static final int DATA_SEQUENCE = 3;
  private static final int FILE_SEQUENCE = 4;
  private static final int PARTITION = 5;
  private static final int ROWS = 6;
  private static final int FIRST_ROW_ID = 7;

  /** The spec's field ids, by the slots above. */
  private static final List<Integer> IDS = List.of(0, 1, 2, 3, 4, 102, 103, 142);

  private static final int EXISTING = 0;
  private static final int ADDED = 1;
  private static final int DELETED = 2;

  /** A sorted row starts with the file's rows, its data sequence number and its partition. */
  private static final int PARTITION_AT = 2 * Long.BYTES + Integer.BYTES;

  /** Room for a status and four optional numbers. */
  private static final int MOST_ADDED_BYTES = 48;

  private static final long MOST_MEMORY = 256 << 20;

  /** An entry, valid until the next. */
  record Entry(long rows, long dataSequence, ByteBuffer partition, ByteBuffer encoded) {}

  private final AvroFieldScan scan =
      new AvroFieldScan(
          IDS.size(),
          field ->
              field.getObjectProp("field-id") instanceof Number id
                  ? IDS.indexOf(id.intValue())
                  : -1);
  private final ManifestFormat<?> format;
  private final Schema schema;
  private final InternalReader<StructLike> partitions;
  private final BinaryKey key;
  private final Sorter sorter;
  private ByteBuffer row = ByteBuffer.allocate(1 << 12);
  private long nextRowId;

  /** {@code empty} is a manifest with no entries, as Iceberg writes it for this table. */
  EncodedEntries(ManifestFormat<?> format, byte[] empty, IcebergTableView view) throws IOException {
    this.format = format;
    this.schema = scan.schemaOf(SeekableSource.of("", empty));
    List<Types.NestedField> fields = format.spec().partitionType().fields();
    this.partitions = InternalReader.create(new org.apache.iceberg.Schema(fields));
    partitions.setSchema(schema.getField("data_file").schema().getField("partition").schema());
    SortSettings sorting =
        new SortSettings(
            fields.stream()
                .map(field -> new RequestedOrder.Column(field.name(), false, true))
                .toList(),
            false,
            SpillFolder.folder(view.settings()),
            Math.min(MOST_MEMORY, Runtime.getRuntime().maxMemory() / 16),
            view.spills());
    this.key = sorting.newKey();
    this.sorter = sorting.newSorter();
  }

  /** Iceberg's own reader and writer first bring another version's manifest into this schema. */
  void add(ManifestFile manifest, byte[] content) throws IOException {
    boolean fits = scan.schemaOf(SeekableSource.of(manifest.path(), content)).equals(schema);
    Long firstRowId = manifest.firstRowId();
    nextRowId = requireNonNullElse(firstRowId, 0L);
    boolean inheritsRowIds =
        fits && firstRowId != null && manifest.content() == ManifestContent.DATA;
    scan.read(
        SeekableSource.of(manifest.path(), fits ? content : format.translate(manifest, content)),
        entry -> {
          if (entry.number(STATUS) != DELETED) {
            add(entry, manifest, inheritsRowIds);
          }
        });
  }

  private void add(AvroFieldScan.Values entry, ManifestFile manifest, boolean inheritsRowIds)
      throws IOException {
    int partitionBytes = entry.to(PARTITION) - entry.from(PARTITION);
    int most =
        PARTITION_AT
            + partitionBytes
            + MOST_ADDED_BYTES
            + entry.to(DATA_FILE)
            - entry.from(DATA_FILE);
    row = row.capacity() < most ? ByteBuffer.allocate(2 * most) : row.clear();
    boolean inherits = manifest.sequenceNumber() == 0 || entry.number(STATUS) == ADDED;
    long sequence =
        !entry.has(DATA_SEQUENCE) && inherits
            ? manifest.sequenceNumber()
            : entry.number(DATA_SEQUENCE);
    row.putLong(entry.number(ROWS)).putLong(sequence).putInt(partitionBytes);
    copy(entry, entry.from(PARTITION), entry.to(PARTITION));
    putNumber(EXISTING);
    putPresent(entry.has(SNAPSHOT_ID) ? entry.number(SNAPSHOT_ID) : manifest.snapshotId());
    if (format.table().formatVersion() > 1) {
      putPresent(sequence);
      if (!entry.has(FILE_SEQUENCE) && inherits) {
        putPresent(manifest.sequenceNumber());
      } else {
        copy(entry, entry.from(FILE_SEQUENCE), entry.to(FILE_SEQUENCE));
      }
    }
    if (inheritsRowIds && !entry.has(FIRST_ROW_ID)) {
      copy(entry, entry.from(DATA_FILE), entry.from(FIRST_ROW_ID));
      putPresent(nextRowId);
      nextRowId += entry.number(ROWS);
      copy(entry, entry.to(FIRST_ROW_ID), entry.to(DATA_FILE));
    } else {
      copy(entry, entry.from(DATA_FILE), entry.to(DATA_FILE));
    }
    StructLike partition = decode(ByteBuffer.wrap(row.array(), PARTITION_AT, partitionBytes));
    key.clear();
    for (int i = 0; i < partition.size(); i++) {
      IcebergRowOrder.add(partition.get(i, Object.class), key);
    }
    sorter.add(key, row.array(), 0, row.position());
  }

  private void copy(AvroFieldScan.Values entry, int from, int to) {
    row.put(entry.array(), from, to - from);
  }

  /** An optional field is a union of null and then its type. */
  private void putPresent(long value) {
    putNumber(1);
    putNumber(value);
  }

  private void putNumber(long value) {
    row.position(row.position() + BinaryData.encodeLong(value, row.array(), row.position()));
  }

  StructLike decode(ByteBuffer partition) throws IOException {
    return partitions.read(
        null,
        DecoderFactory.get()
            .binaryDecoder(
                partition.array(),
                partition.arrayOffset() + partition.position(),
                partition.remaining(),
                null));
  }

  Schema schema() {
    return schema;
  }

  /** Ends the input. */
  void forEachSorted(ConsumerRaisingIOE<Entry> entries) throws IOException {
    for (EntryCursor cursor = sorter.sorted(); cursor.next(); ) {
      ByteBuffer stored =
          ByteBuffer.wrap(cursor.bytes(), cursor.rowStart(), cursor.rowLength()).slice();
      int start = PARTITION_AT + stored.getInt(2 * Long.BYTES);
      entries.accept(
          new Entry(
              stored.getLong(0),
              stored.getLong(Long.BYTES),
              stored.slice(PARTITION_AT, start - PARTITION_AT),
              stored.slice(start, stored.limit() - start)));
    }
  }

  @Override
  public void close() throws IOException {
    sorter.close();
  }
}

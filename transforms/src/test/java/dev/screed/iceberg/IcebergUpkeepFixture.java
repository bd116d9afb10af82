package dev.screed.iceberg;

import dev.screed.contract.UpkeepFixture;
import dev.screed.io.Stores;
import dev.screed.table.DataFormat;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.GenericBlobMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionStatsHandler;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.puffin.StandardBlobTypes;

/** A table of {@link TestTable#SCHEMA}, which is loaded afresh for every step. */
public final class IcebergUpkeepFixture implements UpkeepFixture {
  private final Supplier<Table> load;
  private final TableRef ref;
  private final String location;
  private long nextId;

  public IcebergUpkeepFixture(Supplier<Table> load, TableRef ref) {
    this.load = load;
    this.ref = ref;
    this.location = load.get().location();
  }

  public static IcebergUpkeepFixture byPath(String location, int snapshotsKept) {
    HadoopTables tables = new HadoopTables(Stores.configuration());
    tables.create(TestTable.SCHEMA, TestTable.BY_PART, keeping(snapshotsKept), location);
    return new IcebergUpkeepFixture(() -> tables.load(location), TableRef.path(location));
  }

  /** The properties of a table whose other snapshots may expire at once. */
  public static Map<String, String> keeping(int snapshots) {
    return new HashMap<>(
        Map.of(
            "history.expire.max-snapshot-age-ms", "1",
            "history.expire.min-snapshots-to-keep", Integer.toString(snapshots),
            "commit.retry.num-retries", "50",
            "commit.retry.min-wait-ms", "1",
            "commit.retry.max-wait-ms", "50"));
  }

  public Table table() {
    return load.get();
  }

  @Override
  public TableRef ref() {
    return ref;
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public List<String> append(String partition) throws IOException {
    TestTable table = new TestTable(table(), ref);
    List<Record> rows = newRows(table, partition);
    table.add(DataFormat.PARQUET, rows);
    return rows.stream().map(IcebergUpkeepFixture::text).toList();
  }

  /** A file of new rows that is not committed. */
  public DataFile write(Table into, String partition) throws IOException {
    TestTable table = new TestTable(into, ref);
    return table.write(DataFormat.PARQUET, newRows(table, partition), Map.of());
  }

  private List<Record> newRows(TestTable table, String partition) {
    return Stream.generate(() -> table.row(nextId++, partition, "text")).limit(3).toList();
  }

  @Override
  public void makeHistory(String partition) throws IOException {
    Table table = table();
    DataFile tagged = write(table, partition);
    table.newAppend().appendFile(tagged).commit();
    table.manageSnapshots().createTag("first", table.currentSnapshot().snapshotId()).commit();
    table.newOverwrite().deleteFile(tagged).addFile(write(table, partition)).commit();
    table.newAppend().appendFile(write(table, partition)).toBranch("audit").commit();
    // No compaction touches this one, so its manifest stays.
    table.newAppend().appendFile(write(table, partition + "2")).commit();
    DataFile last = write(table, partition);
    table.newAppend().appendFile(last).commit();
    new TestTable(table, ref).deleteIds(last, nextId - 1);
    analyze(table);
  }

  private void analyze(Table table) throws IOException {
    Snapshot head = table.currentSnapshot();
    String file = location + "/metadata/" + head.snapshotId() + ".stats";
    PuffinWriter writer = Puffin.write(table.io().newOutputFile(file)).build();
    try (writer) {
      writer.add(
          new Blob(
              StandardBlobTypes.APACHE_DATASKETCHES_THETA_V1,
              List.of(1),
              head.snapshotId(),
              head.sequenceNumber(),
              ByteBuffer.allocate(8)));
    }
    table
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                head.snapshotId(),
                file,
                writer.fileSize(),
                writer.footerSize(),
                GenericBlobMetadata.from(writer.writtenBlobsMetadata())))
        .commit();
    table
        .updatePartitionStatistics()
        .setPartitionStatistics(PartitionStatsHandler.computeAndWriteStatsFile(table))
        .commit();
  }

  @Override
  public void abandonWrite(String partition) throws IOException {
    Table table = table();
    // This writes the manifest and its list.
    table.newFastAppend().appendFile(write(table, partition)).apply();
  }

  @Override
  public void expire() {
    table().expireSnapshots().commit();
  }

  @Override
  public Map<String, List<String>> versions() throws IOException {
    Table table = table();
    Map<String, List<String>> versions = new TreeMap<>();
    for (Snapshot snapshot : table.snapshots()) {
      List<String> rows = new ArrayList<>();
      try (CloseableIterable<Record> records =
          IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()).build()) {
        records.forEach(row -> rows.add(text(row)));
      }
      versions.put("snapshot " + snapshot.snapshotId(), rows.stream().sorted().toList());
    }
    table
        .refs()
        .forEach(
            (name, to) ->
                versions.put(
                    name.equals("main") ? name : (to.isTag() ? "tag " : "branch ") + name,
                    versions.get("snapshot " + to.snapshotId())));
    return versions;
  }

  private static String text(Record row) {
    return row.get(0) + "|" + row.get(1) + "|" + row.get(2);
  }

  @Override
  public Set<String> neededNames() throws IOException {
    Table table = table();
    List<String> files = new ArrayList<>(ReachableFileUtil.metadataFileLocations(table, false));
    files.addAll(ReachableFileUtil.statisticsFilesLocations(table));
    files.addAll(ReachableFileUtil.manifestListLocations(table));
    Map<String, ManifestFile> manifests = new HashMap<>();
    for (Snapshot snapshot : table.snapshots()) {
      snapshot.allManifests(table.io()).forEach(one -> manifests.put(one.path(), one));
    }
    files.addAll(manifests.keySet());
    for (ManifestFile manifest : manifests.values()) {
      try (ManifestReader<?> live =
          manifest.content() == ManifestContent.DATA
              ? ManifestFiles.read(manifest, table.io(), table.specs())
              : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        live.forEach(file -> files.add(file.location()));
      }
    }
    return files.stream()
        .map(file -> file.substring(file.lastIndexOf('/') + 1))
        .collect(Collectors.toSet());
  }

  @Override
  public boolean isEntryPoint(String name) {
    return name.equals("version-hint.text");
  }
}

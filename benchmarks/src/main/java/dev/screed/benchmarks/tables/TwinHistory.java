package dev.screed.benchmarks.tables;

import static java.util.Objects.requireNonNull;

import dev.screed.benchmarks.tables.Twin.Rule;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.GenericBlobMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionStatsHandler;
import org.apache.iceberg.PendingUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.puffin.StandardBlobTypes;

/**
 * Writes a {@link Twin}, by a clock that starts a month ago. Each snapshot and each file has the
 * clock's time.
 */
final class TwinHistory {
  static final int ROWS_PER_FILE = 20;

  final Table table;

  private final Map<String, Rule> exceptions = new HashMap<>();
  private final Set<Path> dated = new HashSet<>();
  private final BackdatedCommits commits;
  private final String name;
  private final Path location;
  private Instant time = Instant.now().minus(Duration.ofDays(30));
  private long nextId;

  TwinHistory(String name, int formatVersion) throws IOException {
    this.name = "twin-" + name;
    this.location = TableFolder.emptyFolder(this.name);
    this.commits =
        new BackdatedCommits(
            location,
            PartitionSpec.builderFor(IcebergEvents.SCHEMA).identity("day").build(),
            Map.of(TableProperties.FORMAT_VERSION, Integer.toString(formatVersion)),
            1);
    this.table = commits.table();
  }

  /** Moves the clock forward. By default, snapshots last five days, and orphans three. */
  void daysAgo(int days) throws IOException {
    dateNewFiles();
    time = Instant.now().minus(Duration.ofDays(days));
  }

  void commit(PendingUpdate<?> update) throws IOException {
    time = time.plus(Duration.ofMinutes(1));
    commits.setTime(time);
    update.commit();
    dateNewFiles();
  }

  /** Makes so many commits of one file each, into three days in turn. */
  List<DataFile> append(int count) throws IOException {
    List<DataFile> files = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      files.add(file(i % 3));
      commit(table.newAppend().appendFile(files.get(i)));
    }
    return files;
  }

  /** A file that is not yet committed. The ids of all rows count up from 0. */
  DataFile file(int day) throws IOException {
    Record row = GenericRecord.create(table.schema());
    row.setField("user_id", nextId);
    row.setField("day", Event.FIRST_DAY.plusDays(day));
    row.setField("time", time.atOffset(ZoneOffset.UTC));
    row.setField("type", nextId % 40 == 0 ? "view" : "add to cart/50%");
    PartitionKey partition = new PartitionKey(table.spec(), table.schema());
    partition.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
    DataWriter<Record> writer = IcebergEvents.writer(table, FileFormat.PARQUET, partition);
    try (writer) {
      for (int i = 0; i < ROWS_PER_FILE; i++) {
        writer.write(row.copy("id", nextId++));
      }
    }
    return writer.toDataFile();
  }

  /** A deletion vector for the first rows of a file. */
  DeleteFile vector(DataFile file, int rows) throws IOException {
    BaseDVFileWriter writer =
        new BaseDVFileWriter(
            OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build(),
            earlier -> null);
    try (writer) {
      for (int row = 0; row < rows; row++) {
        writer.delete(file.location(), row, table.spec(), file.partition());
      }
    }
    return writer.result().deleteFiles().get(0);
  }

  /** Gives the current snapshot both kinds of statistics, and returns the distinct counts' file. */
  String analyze() throws IOException {
    Snapshot head = table.currentSnapshot();
    String file =
        commits.metadataFileLocation(head.snapshotId() + "-" + UUID.randomUUID() + ".stats");
    PuffinWriter writer = Puffin.write(table.io().newOutputFile(file)).build();
    try (writer) {
      // Upkeep does not read a sketch, so its bytes do not matter.
      writer.add(
          new Blob(
              StandardBlobTypes.APACHE_DATASKETCHES_THETA_V1,
              List.of(1),
              head.snapshotId(),
              head.sequenceNumber(),
              ByteBuffer.allocate(8),
              null,
              Map.of("ndv", Long.toString(nextId))));
    }
    commit(
        table
            .updateStatistics()
            .setStatistics(
                new GenericStatisticsFile(
                    head.snapshotId(),
                    file,
                    writer.fileSize(),
                    writer.footerSize(),
                    GenericBlobMetadata.from(writer.writtenBlobsMetadata()))));
    commit(
        table
            .updatePartitionStatistics()
            .setPartitionStatistics(PartitionStatsHandler.computeAndWriteStatsFile(table)));
    return file;
  }

  /** Leaves the files of a commit that died, and returns their locations. */
  List<String> orphans() throws IOException {
    DataFile file = file(0);
    Snapshot dead = table.newFastAppend().appendFile(file).apply();
    List<String> files = new ArrayList<>(List.of(file.location(), dead.manifestListLocation()));
    dead.allManifests(table.io()).stream()
        .filter(manifest -> manifest.snapshotId() == dead.snapshotId())
        .forEach(manifest -> files.add(manifest.path()));
    return files;
  }

  void usersFile(String path) throws IOException {
    Files.createDirectories(requireNonNull(location.resolve(path).getParent()));
    Files.writeString(location.resolve(path), "Ask the data team before you change this table.");
    exceptions.put(path, Rule.USERS_FILE);
  }

  /** Lets a rule decide the fate of the file at a location. */
  void except(String file, Rule rule) {
    exceptions.put(NeededFiles.within(table, file), rule);
  }

  /** Lets a rule decide the fate of the current snapshot's files. */
  void exceptCurrentSnapshot(Rule rule) throws IOException {
    NeededFiles.of(table, List.of(table.currentSnapshot()))
        .forEach(file -> exceptions.put(file, rule));
  }

  long head() {
    return table.currentSnapshot().snapshotId();
  }

  Twin finish() throws IOException {
    dateNewFiles();
    OriginalTable original = new OriginalTable(name);
    original.setAside();
    return new Twin(original, exceptions);
  }

  private void dateNewFiles() throws IOException {
    try (Stream<Path> files = Files.walk(location)) {
      for (Path file : files.filter(Files::isRegularFile).filter(dated::add).toList()) {
        Files.setLastModifiedTime(file, FileTime.from(time));
      }
    }
  }
}

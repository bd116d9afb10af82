package dev.screed.benchmarks.tables;

import static java.util.Objects.requireNonNull;

import dev.screed.table.TableRef;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/**
 * An Iceberg table as six weeks of a Flink job leave it. Iceberg's own operations make the commits,
 * with default settings, except that old metadata files are deleted. Every hundredth commit
 * compacts a quarter of the day before. The data files are empty, since upkeep never opens them.
 */
public final class StreamedTable {
  private static final int SNAPSHOTS = 2000;
  private static final int COMPACTION_EVERY = 100;
  private static final int COMPACTED_BUCKETS = 2;
  private static final int COMPACTIONS = SNAPSHOTS / COMPACTION_EVERY;
  private static final int APPENDS = SNAPSHOTS - COMPACTIONS;
  private static final Duration INTERVAL = Duration.ofMinutes(30);
  private static final Duration RETENTION =
      Duration.ofMillis(TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT);

  /** One more creates the table, and one resets a property. */
  private static final int VERSIONS = SNAPSHOTS + 2;

  /** The commits up to this one leave orphans. It is four days before the last. */
  private static final int LAST_WITH_ORPHANS = 1800;

  private final SplittableRandom random = new SplittableRandom(1);
  private final Map<List<Integer>, List<DataFile>> compactable = new HashMap<>();
  private final Instant end = Instant.now();
  private final BackdatedCommits commits;
  private final Table table;
  private final int files;
  private final List<UUID> subtasks;
  private long written;
  private long rows;

  private StreamedTable(Path location, int files) {
    this.files = files;
    this.commits =
        new BackdatedCommits(
            location,
            PartitionSpec.builderFor(IcebergEvents.SCHEMA)
                .identity("day")
                .bucket("user_id", FileShape.BUCKETS)
                .build(),
            Map.of(
                TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
                // Only while the table is made. The default, 9, is slower and hardly any smaller.
                TableProperties.MANIFEST_COMPRESSION_LEVEL, "4"),
            VERSIONS - TableProperties.METADATA_PREVIOUS_VERSIONS_MAX_DEFAULT);
    this.table = commits.table();
    this.subtasks = Stream.generate(this::uuid).limit(files / SNAPSHOTS).toList();
  }

  /** Its snapshots refer to so many data files, and a tenth as many files again are orphans. */
  public static OriginalTable of(int files) throws Exception {
    return OriginalTable.cached(
        "iceberg-streamed-" + files, location -> new StreamedTable(location, files).write());
  }

  /**
   * Lengthens the retention by the time since the table was made, so that the same snapshots expire
   * on any day. Returns the time before which they do, which lies halfway between two of them.
   */
  public static Instant pinRetention(TableRef copy) {
    Table table = IcebergEvents.load(copy);
    Instant cutoff =
        Instant.ofEpochMilli(table.currentSnapshot().timestampMillis())
            .minus(RETENTION)
            .plus(INTERVAL.dividedBy(2));
    table
        .updateProperties()
        .set(
            TableProperties.MAX_SNAPSHOT_AGE_MS,
            Long.toString(Duration.between(cutoff, Instant.now()).toMillis()))
        .commit();
    return cutoff;
  }

  /** Marks a commit as Flink's sink does. */
  static <T extends SnapshotUpdate<?>> T byFlink(T commit, int checkpoint) {
    commit.set("flink.job-id", "5f0c1d7e9a3b48c2b6e4d8f1a7c3e905");
    commit.set("flink.operator-id", "90bea66de1c231edf33913ecd54406c1");
    commit.set("flink.max-committed-checkpoint-id", Integer.toString(checkpoint));
    return commit;
  }

  private void write() {
    int appended = files - COMPACTIONS * COMPACTED_BUCKETS;
    int checkpoint = 0;
    for (int commit = 1; commit <= SNAPSHOTS; commit++) {
      Instant time = end.minus(INTERVAL.multipliedBy(SNAPSHOTS - commit));
      commits.setTime(time);
      if (commit % COMPACTION_EVERY == COMPACTION_EVERY * 3 / 4) {
        compact(time);
      } else {
        checkpoint++;
        append(time, checkpoint, share(appended, checkpoint, APPENDS));
      }
      if (commit <= LAST_WITH_ORPHANS) {
        leaveOrphans(time, share(files / 10, commit, LAST_WITH_ORPHANS));
      }
    }
    table.updateProperties().remove(TableProperties.MANIFEST_COMPRESSION_LEVEL).commit();
  }

  private void append(Instant time, int checkpoint, int count) {
    AppendFiles append = byFlink(table.newAppend(), checkpoint);
    List<String> locations = new ArrayList<>();
    int day = dayOf(time);
    for (int i = 0; i < count; i++) {
      int bucket = i % FileShape.BUCKETS;
      DataFile file = entry(time, bucket, nextName(i), 2000 + random.nextInt(20_000));
      append.appendFile(file);
      locations.add(file.location());
      if (bucket < COMPACTED_BUCKETS) {
        compactable.computeIfAbsent(List.of(day, bucket), key -> new ArrayList<>()).add(file);
      }
    }
    compactable.keySet().removeIf(key -> key.get(0) < day - 1);
    create(locations, time);
    append.commit();
  }

  private void compact(Instant time) {
    Instant dayBefore = time.minus(Duration.ofDays(1));
    RewriteFiles rewrite = table.newRewrite();
    rewrite.validateFromSnapshot(table.currentSnapshot().snapshotId());
    for (int bucket = 0; bucket < COMPACTED_BUCKETS; bucket++) {
      List<DataFile> inputs =
          compactable.getOrDefault(List.of(dayOf(dayBefore), bucket), List.of());
      inputs.forEach(rewrite::deleteFile);
      DataFile output =
          entry(
              dayBefore,
              bucket,
              "00000-0-" + uuid() + "-00001.parquet",
              inputs.stream().mapToLong(DataFile::recordCount).sum());
      create(List.of(output.location()), time);
      rewrite.addFile(output);
    }
    rewrite.commit();
  }

  /** The files of checkpoints that failed, and now and then the manifest of a commit that did. */
  private void leaveOrphans(Instant time, int count) {
    List<String> locations = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      locations.add(
          random.nextInt(100) == 0
              ? commits.metadataFileLocation(uuid() + "-m0.avro")
              : locationOf(partition(time, random.nextInt(FileShape.BUCKETS)), nextName(i)));
    }
    create(locations, time);
  }

  /** A subtask keeps one UUID for all of its files, and numbers them. */
  private String nextName(int index) {
    int subtask = index % subtasks.size();
    written++;
    return String.format(
        Locale.ROOT, "%05d-0-%s-%05d.parquet", subtask, subtasks.get(subtask), written);
  }

  private DataFile entry(Instant time, int bucket, String name, long count) {
    StructLike partition = partition(time, bucket);
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    for (Types.NestedField column : table.schema().columns()) {
      int id = column.fieldId();
      sizes.put(id, count * (1 + id % 7) / 2 + random.nextInt(200));
      values.put(id, count);
      nulls.put(id, id == 9 || id == 11 ? count / 5 + random.nextInt(100) : 0);
    }
    Metrics metrics =
        new Metrics(
            count,
            sizes,
            values,
            nulls,
            Map.of(11, 0L),
            bounds(lowest(time)),
            bounds(highest(time, count)));
    rows += count;
    long size = sizes.values().stream().mapToLong(Long::longValue).sum() + 3000;
    return DataFiles.builder(table.spec())
        .withPartition(partition)
        .withPath(locationOf(partition, name))
        .withFileSizeInBytes(size)
        .withSplitOffsets(List.of(4L))
        .withMetrics(metrics)
        .build();
  }

  /** Each column's least value. Iceberg cuts strings to 16 characters. */
  private List<Object> lowest(Instant time) {
    return List.of(
        rows,
        random.nextLong(2000),
        (int) LocalDate.ofInstant(time, ZoneOffset.UTC).toEpochDay(),
        micros(time.minus(INTERVAL)) + random.nextInt(500_000),
        "add_to_cart",
        "AD",
        "https://shop.exa",
        HexFormat.of().toHexDigits(random.nextLong() >>> 12),
        BigDecimal.valueOf(random.nextInt(200), 2),
        1,
        random.nextDouble() / 5000,
        false);
  }

  private List<Object> highest(Instant time, long count) {
    return List.of(
        rows + count - 1,
        5_000_000 - random.nextLong(2000),
        (int) LocalDate.ofInstant(time, ZoneOffset.UTC).toEpochDay(),
        micros(time) - random.nextInt(500_000),
        "view",
        "DM",
        "https://shop.exb",
        HexFormat.of().toHexDigits(~(random.nextLong() >>> 12)),
        BigDecimal.valueOf(500_000 - random.nextInt(200), 2),
        20,
        1 - random.nextDouble() / 5000,
        true);
  }

  private Map<Integer, ByteBuffer> bounds(List<Object> values) {
    Map<Integer, ByteBuffer> bounds = new HashMap<>();
    for (Types.NestedField column : table.schema().columns()) {
      bounds.put(
          column.fieldId(),
          Conversions.toByteBuffer(column.type(), values.get(column.fieldId() - 1)));
    }
    return bounds;
  }

  private StructLike partition(Instant time, int bucket) {
    return IcebergEvents.partition(table, dayOf(time), bucket);
  }

  private String locationOf(StructLike partition, String name) {
    return table.locationProvider().newDataLocation(table.spec(), partition, name);
  }

  private UUID uuid() {
    return new UUID(random.nextLong(), random.nextLong());
  }

  private static void create(List<String> locations, Instant time) {
    locations.parallelStream()
        .map(Path::of)
        .forEach(
            file -> {
              try {
                Path folder = requireNonNull(file.getParent());
                if (!Files.isDirectory(folder)) {
                  Files.createDirectories(folder);
                }
                Files.setLastModifiedTime(Files.createFile(file), FileTime.from(time));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  /** The size of one of a total's even parts, which are numbered from 1. */
  private static int share(long total, int part, int parts) {
    return (int) (total * part / parts - total * (part - 1) / parts);
  }

  private static int dayOf(Instant time) {
    return (int) ChronoUnit.DAYS.between(Event.FIRST_DAY, time.atZone(ZoneOffset.UTC));
  }

  private static long micros(Instant time) {
    return time.toEpochMilli() * 1000;
  }
}

package dev.screed.directory.scan;

import static java.util.Objects.requireNonNullElse;

import dev.screed.config.OutputCodec;
import dev.screed.config.RequestedOrder;
import dev.screed.directory.format.FormatReader.FileContents;
import dev.screed.directory.format.OutputTarget;
import dev.screed.directory.metadata.FileExtras;
import dev.screed.directory.metadata.FileHeader;
import dev.screed.directory.scan.DirectoryScan.Entry;
import dev.screed.directory.scan.FileFinding.Ignored;
import dev.screed.directory.schema.DataType;
import dev.screed.directory.swap.FileAccess;
import dev.screed.directory.swap.FileStamp;
import dev.screed.directory.swap.SwapFolder;
import dev.screed.model.FastPath;
import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.model.LiveFile;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.ListingNotes;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import dev.screed.table.RewritePath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sorts data files into groups, and shows before anything is written that each can be merged. */
final class FileGrouping {

  /** Files that may share an output. */
  private record Kin(
      FolderPartition place,
      FileNames.Bucket bucket,
      FileAccess access,
      DataFormat output,
      String calendar) {}

  private static final Logger LOG = LoggerFactory.getLogger(FileGrouping.class);
  private final Set<String> warnings = new LinkedHashSet<>();
  private final Map<String, String> partitionsBySchema;
  private final Set<DataType.Struct> schemas = new LinkedHashSet<>();
  private final List<Entry> ignored;
  private final PinnedDirectory directory;
  private final DirectoryScan scan;
  private final @Nullable DataFormat output;

  /** {@code agreed} is the format of a copy, if this scan is only a share of it. */
  FileGrouping(PinnedDirectory directory, DirectoryScan scan, @Nullable DataFormat agreed) {
    this.directory = directory;
    this.scan = scan;
    this.ignored = new ArrayList<>(scan.ignored());
    this.warnings.addAll(scan.warnings());
    this.output = outputFormat(directory, scan, agreed);
    this.partitionsBySchema = new LinkedHashMap<>(scan.copy().partitionsBySchema());
  }

  ListingNotes emit(BiConsumer<Group, LiveFile> files) {
    Map<Kin, List<Entry>> groups = new LinkedHashMap<>();
    IdentityHashMap<FileHeader, String> calendars = new IdentityHashMap<>();
    for (Entry entry : scan.files()) {
      if (entry.finding() instanceof FileFinding.Data data) {
        String calendar = calendars.computeIfAbsent(data.contents().header(), FileHeader::calendar);
        groups.computeIfAbsent(kin(entry, calendar), kin -> new ArrayList<>()).add(entry);
      }
    }
    for (Entry entry : scan.files()) {
      if (entry.finding() instanceof FileFinding.Damaged) {
        Kin joined =
            groups.keySet().stream()
                .filter(kin -> kin.equals(kin(entry, kin.calendar)))
                .findFirst()
                .orElse(kin(entry, ""));
        groups.computeIfAbsent(joined, kin -> new ArrayList<>()).add(entry);
      }
    }

    groups.forEach((kin, entries) -> emit(kin, entries, files));
    DirectoryRowOrder.check(directory, schemas);

    warnOfWhole(groups.keySet());
    warnings.addAll(IgnoredFiles.warnings(directory, ignored));
    Map<String, Long> reasons = IgnoredFiles.count(ignored);
    LOG.info("{}: formed {} groups, and ignored {}", directory.name(), groups.size(), reasons);
    if (LOG.isDebugEnabled()) {
      ignored.forEach(entry -> LOG.debug("Ignored {}: {}", entry.path(), entry.finding()));
    }
    return new ListingNotes(List.copyOf(warnings), reasons);
  }

  private void emit(Kin kin, List<Entry> entries, BiConsumer<Group, LiveFile> files) {
    GroupTraits traits = traits(kin, entries).orElse(null);
    if (traits == null) {
      entries.forEach(entry -> ignored.add(entry.ignoredAs(Ignored.UNKNOWN_BUCKET_ORDER)));
      return;
    }
    LOG.debug("Grouped {} files as {}, {}", entries.size(), kin, traits);
    entries.sort(Comparator.comparingLong(entry -> entry.stamp().modifiedMillis()));
    DirectoryGroupKey key = key(kin, entries);
    Group group =
        new Group(
            directory.index(),
            RecordCodec.encode(key),
            kin.place.partition(),
            kin.place.bucketOf(kin.bucket),
            kin.place.partition().hashCode(),
            traits,
            kin.output);
    entries.forEach(entry -> files.accept(group, liveFile(entry, key, kin.output)));
  }

  /**
   * Empty for a bucket that must be left. Only a metastore knows whether a table is SORTED BY, and
   * a join that trusts it misses rows in files that were joined in no order.
   */
  private Optional<GroupTraits> traits(Kin kin, List<Entry> entries) {
    RequestedOrder asked = directory.settings().ordering();
    if (entries.stream().anyMatch(entry -> entry.finding() instanceof FileFinding.Damaged)) {
      return Optional.of(GroupTraits.DAMAGED);
    } else if (asked.kind() != RequestedOrder.Kind.DECLARED) {
      return Optional.of(asked.isGiven() ? GroupTraits.CLUSTERED : GroupTraits.UNORDERED);
    } else if (!directory.state().bucketed() || kin.place.bucketOf(kin.bucket) == null) {
      return Optional.of(GroupTraits.UNORDERED);
    }
    List<Optional<RequestedOrder.Column>> leadingColumns =
        entries.stream()
            .map(FileGrouping::contents)
            .filter(contents -> contents.rows() > 0)
            .map(contents -> contents.header().extras().order().stream().findFirst())
            .toList();
    if (leadingColumns.size() <= 1) {
      // A file's own rows keep their order.
      return Optional.of(GroupTraits.UNORDERED);
    }
    boolean agreed = leadingColumns.stream().distinct().count() == 1;
    return leadingColumns.get(0).filter(column -> agreed).map(column -> GroupTraits.CLUSTERED);
  }

  /** Null where each file keeps its format. */
  private static @Nullable DataFormat outputFormat(
      PinnedDirectory directory, DirectoryScan scan, @Nullable DataFormat agreed) {
    DataFormat asked = directory.settings().outputFormat();
    Set<DataFormat> inputs =
        scan.files().stream().map(FileGrouping::format).collect(Collectors.toSet());
    if (directory.output() == null) {
      return asked == DataFormat.AVRO ? null : asked;
    }
    DataFormat usual = inputs.equals(Set.of(DataFormat.ORC)) ? DataFormat.ORC : DataFormat.PARQUET;
    DataFormat format = agreed != null ? agreed : scan.copy().format(asked).orElse(usual);
    if (format == DataFormat.AVRO && !Set.of(format).containsAll(inputs)) {
      throw new Refusal(
          directory.root().path()
              + " holds Parquet or ORC files, which Screed never turns into Avro. Use"
              + " withOutputFormat(parquet) or orc.");
    }
    return format;
  }

  private Kin kin(Entry entry, String calendar) {
    DataFormat to = requireNonNullElse(output, format(entry));
    return new Kin(entry.place(), entry.bucket(), entry.access(), to, calendar);
  }

  private DirectoryGroupKey key(Kin kin, List<Entry> entries) {
    List<String> damage = new ArrayList<>();
    for (Entry entry : entries) {
      if (entry.finding() instanceof FileFinding.Damaged damaged) {
        damage.add(damaged.error());
      }
    }
    if (!damage.isEmpty()) {
      LOG.info("{}: damaged files in '{}'", directory.name(), kin.place.relative());
      // The first is the group's error, which a dry run does not show.
      warnings.addAll(damage.subList(directory.settings().dryRun() ? 0 : 1, damage.size()));
      return new DirectoryGroupKey(
          kin.place.relative(), kin.bucket, kin.access, OutputCodec.NONE, List.of(), damage.get(0));
    }
    // A file with no rows often has made-up types, and must not block the others.
    List<Entry> withRows = entries.stream().filter(entry -> contents(entry).rows() > 0).toList();
    Set<DataType.Struct> met = Collections.newSetFromMap(new IdentityHashMap<>());
    FileExtras extras = null;
    SwapFolder folder = directory.root().child(kin.place.relative());
    Map<String, FileHeader> headers = new LinkedHashMap<>();
    List<DirectoryGroupKey.Example> examples = new ArrayList<>();
    for (Entry entry :
        withRows.isEmpty() ? entries.subList(entries.size() - 1, entries.size()) : withRows) {
      FileHeader header = contents(entry).header();
      FileExtras before = extras;
      extras = before == null ? header.extras() : before.and(header.extras());
      // Only a header that changes what those before it merge to is needed.
      if (met.add(header.schema()) || !extras.equals(before)) {
        headers.put(folder.resolve(entry.stamp().name()).toString(), header);
        examples.add(new DirectoryGroupKey.Example(entry.stamp(), header.format()));
      }
    }
    OutputTarget target = new OutputTarget(headers, kin.output);
    target.warning().ifPresent(warnings::add);
    DataType.Struct schema = target.schema();
    if (met.size() > 1) {
      LOG.info("{}: merged {} schemas in '{}'", directory.name(), met.size(), kin.place.relative());
    }
    partitionsBySchema.putIfAbsent(ExistingCopy.fingerprint(schema), kin.place.partition());
    if (!withRows.isEmpty() && directory.settings().ordering().isGiven()) {
      schemas.add(schema);
    }
    return new DirectoryGroupKey(
        kin.place.relative(), kin.bucket, kin.access, codec(kin.output, withRows), examples, null);
  }

  /** The codec of most of the bytes stays: its readers can read it, and its pages can be copied. */
  private OutputCodec codec(DataFormat format, List<Entry> entries) {
    String asked = directory.settings().compression();
    if (asked != null) {
      return OutputCodec.of(asked, format);
    }
    Map<OutputCodec, Long> bytes = new EnumMap<>(OutputCodec.class);
    for (Entry entry : entries) {
      OutputCodec codec = contents(entry).codec();
      if (codec != null && format(entry) == format) {
        bytes.merge(codec, entry.stamp().bytes(), Long::sum);
      }
    }
    return bytes.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse(format == DataFormat.AVRO ? OutputCodec.GZIP : OutputCodec.ZSTD);
  }

  private LiveFile liveFile(Entry entry, DirectoryGroupKey key, DataFormat to) {
    DataFormat format = format(entry);
    FileStamp file = entry.stamp();
    boolean whole = key.damage() == null;
    boolean fast = whole && to == DataFormat.PARQUET && directory.settings().fastPaths();
    RewritePath path = fast ? FastPath.toParquet(format, false) : RewritePath.ROWS;
    if (path == RewritePath.SPLICE && contents(entry).codec() != key.codec()) {
      path = RewritePath.RECODE;
    }
    return new LiveFile(
        directory.root().child(key.folder()).resolve(file.name()).toString(),
        format,
        file.bytes(),
        whole ? contents(entry).rows() : 0,
        0,
        file.bytes(),
        file.modifiedMillis(),
        path,
        whole ? directory.sizes().cuts(format, file.bytes(), contents(entry).offsets()) : List.of(),
        List.of(),
        RecordCodec.encode(file));
  }

  private void warnOfWhole(Set<Kin> groups) {
    long rowless = scan.files().stream().filter(FileGrouping::isRowless).count();
    if (rowless > 0) {
      warnings.add(
          "Data files with no rows: %d. They are merged like any small file.".formatted(rowless));
    }
    if (directory.settings().outputFormat() == null
        && groups.stream().anyMatch(kin -> kin.output == DataFormat.AVRO)) {
      warnings.add(
          "Avro files are merged to Avro, since a metastore may have recorded the format. To"
              + " convert them, add withOutputFormat(parquet) and withRewriteAllAvro(true).");
    }
    if (groups.stream()
        .anyMatch(kin -> kin.bucket.style() == FileNames.Style.HIVE && kin.bucket.number() > 0)) {
      warnings.add(
          "Names such as 000001_0 are taken for Hive's buckets, and different numbers are not"
              + " merged. If the table has no buckets, add withTableOptions(bucketed=false).");
    }
    // A real run says so at its end, from what the copy then holds.
    if (directory.output() != null && directory.settings().dryRun()) {
      warnings.addAll(ExistingCopy.warningsAbout(partitionsBySchema));
    }
  }

  private static boolean isRowless(Entry entry) {
    return entry.finding() instanceof FileFinding.Data data && data.contents().rows() == 0;
  }

  private static FileContents contents(Entry entry) {
    return ((FileFinding.Data) entry.finding()).contents();
  }

  private static DataFormat format(Entry entry) {
    return entry.finding() instanceof FileFinding.Damaged damaged
        ? damaged.format()
        : contents(entry).header().format();
  }
}

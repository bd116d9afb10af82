package dev.screed.paimon.postpone;

import static java.util.stream.Collectors.toSet;

import dev.screed.columnar.merge.UndefinedOrder;
import dev.screed.model.Group;
import dev.screed.model.KeyRange;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import dev.screed.paimon.io.CreatedFiles;
import dev.screed.paimon.merge.BucketMerge;
import dev.screed.paimon.merge.ColumnStaging;
import dev.screed.paimon.merge.MergeWorkspace;
import dev.screed.paimon.mergetree.BucketRoutes;
import dev.screed.paimon.mergetree.MergePicker;
import dev.screed.paimon.mergetree.StagedRows;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonSerializers;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.paimon.table.PartitionNames;
import dev.screed.paimon.table.PieceHandle;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.WriterContext;
import dev.screed.table.Reason;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.table.BucketMode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One writer's range of a partition's buckets. It first writes their postponed rows as files of
 * level 0, and then merges each bucket as any other.
 */
public final class PartitionRouting {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionRouting.class);

  private final Set<String> declined = new LinkedHashSet<>();
  private final PaimonTableView view;
  private final Piece piece;
  private final CreatedFiles created;
  private final WriterContext context;
  private final PaimonBucket partition;
  private final RoutePlan plan;
  private final Map<Integer, List<LiveFile>> inputs;
  private final Map<Integer, List<LiveFile>> all;
  private final List<LiveFile> postponed;
  private final int from;
  private final int until;
  private BucketRoutes routes;
  private RewritePath path;

  public PartitionRouting(
      PaimonTableView view, Piece piece, CreatedFiles created, WriterContext context) {
    this.view = view;
    this.piece = piece;
    this.created = created;
    this.context = context;
    this.partition = PaimonBucket.of(piece.group());
    this.plan = RoutePlan.of(piece.tasks().get(0).payload());
    this.inputs = RoutePlan.byBucket(piece.filesOfAllKeys());
    this.all = plan.byBucketWith(piece.filesOfAllKeys());
    this.postponed = filesOf(inputs, BucketMode.POSTPONE_BUCKET);
    this.from = plan.bucketAt(piece.keys().from(), piece.keys().of());
    this.until = plan.bucketAt(piece.keys().until(), piece.keys().of());
    this.routes = newRoutes();
    this.path = view.mergePath();
  }

  public RewriteResult run(MergeWorkspace workspace) throws IOException {
    Map<Integer, StagedRows> staged = stage(workspace);
    List<RoutedBucket> buckets = new ArrayList<>();
    List<RewriteResult> counted = new ArrayList<>();
    for (int bucket = from; bucket < until; bucket++) {
      RoutedBucket done = merge(bucket, staged.getOrDefault(bucket, StagedRows.NONE), workspace);
      buckets.add(done);
      counted.add(done.result());
      // An input that had no need to change still counts as read and as written.
      filesOf(inputs, bucket).stream()
          .filter(file -> !done.replaces(file))
          .forEach(
              file ->
                  counted.add(
                      RewriteResult.of(
                          file.rows(),
                          0,
                          List.of(describe(done.number(), PaimonFileHandle.metaOf(file))))));
    }
    RewriteResult sum = RewriteResult.sum(counted);
    return RewriteResult.of(sum.rowsRead(), sum.rowsDeleted(), sum.files())
        .withPaths(Collections.nCopies(piece.parts().size(), path), declined)
        .withRange(new KeyRange(edge(from), edge(until), spans()))
        .withHandle(RoutedBucket.handleOf(buckets));
  }

  /** Paimon's own reading of the postponed rows, as files of level 0, by this writer's buckets. */
  public Map<Integer, List<LiveFile>> stageForACheck() throws IOException {
    Map<Integer, List<LiveFile>> files = new TreeMap<>();
    stageByLibrary().forEach((bucket, rows) -> files.put(bucket, asLive(bucket, rows)));
    return files;
  }

  /** The files that a real bucket had when the run was planned. */
  public List<LiveFile> filesOf(int bucket) {
    return filesOf(all, bucket);
  }

  /** A piece that merges a real bucket of this partition. */
  public Piece pieceOf(int bucket, Task task) {
    Group group = partition.numbered(bucket).toGroup(view, new PartitionNames(view.table()));
    return new Piece(group, piece.reason(), 0, 1, piece.shard(), 0, List.of(task));
  }

  private Map<Integer, StagedRows> stage(MergeWorkspace workspace) throws IOException {
    Optional<String> objection =
        view.whyNoFastPaths().or(StagedRows.optionsOf(view)::whyNotByColumns);
    if (view.settings().fastPaths() && objection.isEmpty()) {
      try {
        ColumnStaging staging =
            new ColumnStaging(view, partition, postponed, created, workspace, context, routes);
        Map<Integer, StagedRows> staged = staging.run();
        declined.addAll(staging.declined());
        return staged;
      } catch (UndefinedOrder e) {
        LOG.info(
            "[{}]: starting again with the library: {}", piece.group().label(), e.getMessage());
        created.tracker().deleteAfter(0);
        objection = Optional.ofNullable(e.getMessage());
      }
    }
    objection.filter(reason -> view.settings().fastPaths()).ifPresent(declined::add);
    return stageByLibrary();
  }

  private Map<Integer, StagedRows> stageByLibrary() throws IOException {
    path = RewritePath.ROWS;
    routes = newRoutes();
    return new LibraryStaging(view, partition, created, context).run(postponed, routes);
  }

  private RoutedBucket merge(int bucket, StagedRows staged, MergeWorkspace workspace)
      throws IOException {
    List<LiveFile> fresh = asLive(bucket, staged);
    Selection selection = select(bucket, fresh);
    RewriteResult merged = RewriteResult.of(0, 0, List.of());
    Set<String> taken = new HashSet<>();
    if (!selection.tasks().isEmpty()) {
      Piece merge = pieceOf(bucket, selection.tasks().get(0));
      merged = new BucketMerge(view, merge, created, workspace, context).run();
      declined.addAll(merged.declined());
      merge.files().forEach(file -> taken.add(PaimonFileHandle.nameOf(file)));
    }
    List<NewFile> outputs = new ArrayList<>(merged.files());
    Set<String> kept =
        outputs.stream().map(file -> PaimonFileHandle.metaOf(file).fileName()).collect(toSet());
    long read = routes.rowsOf(bucket) + merged.rowsRead();
    for (DataFileMeta file : staged.files()) {
      if (!taken.remove(file.fileName())) {
        outputs.add(describe(bucket, file));
        continue;
      }
      read -= file.rowCount();
      if (!kept.contains(file.fileName())) {
        for (Path spent : file.collectFiles(partition.numbered(bucket).paths(view.table()))) {
          created.delete(spent, false);
        }
      }
    }
    PieceHandle made = PieceHandle.of(merged);
    List<Bytes> changelog =
        Stream.concat(
                staged.changelog().stream().map(PaimonSerializers::pack), made.changelog().stream())
            .toList();
    return new RoutedBucket(
        bucket,
        taken.stream().sorted().toList(),
        RewriteResult.of(read, staged.rowsDropped() + merged.rowsDeleted(), outputs)
            .withHandle(RecordCodec.encode(new PieceHandle(changelog, made.marks()))));
  }

  private Selection select(int bucket, List<LiveFile> fresh) {
    int level = plan.levels().get(bucket);
    Set<String> picked =
        Stream.concat(fresh.stream(), filesOf(inputs, bucket).stream())
            .map(PaimonFileHandle::nameOf)
            .collect(toSet());
    if (level == 0 || picked.isEmpty()) {
      return Selection.skip(Reason.BELOW_TRIGGER);
    }
    List<LiveFile> files = Stream.concat(filesOf(bucket).stream(), fresh.stream()).toList();
    return new MergePicker(view, partition.numbered(bucket), files).bring(picked, level);
  }

  private List<LiveFile> asLive(int bucket, StagedRows staged) {
    return staged.files().stream()
        .map(
            file -> {
              NewFile made = describe(bucket, file);
              return made.asInput(
                      PaimonFileHandle.encode(file, made.location(), bucket, plan.buckets()))
                  .file()
                  .withPath(view.expectedPath(made.format(), false));
            })
        .toList();
  }

  private NewFile describe(int bucket, DataFileMeta file) {
    return PaimonFileHandle.describe(file, partition.numbered(bucket).paths(view.table()));
  }

  private BucketRoutes newRoutes() {
    long[] first =
        IntStream.range(from, until)
            .mapToLong(
                bucket ->
                    1
                        + filesOf(bucket).stream()
                            .mapToLong(file -> PaimonFileHandle.metaOf(file).maxSequenceNumber())
                            .max()
                            .orElse(-1))
            .toArray();
    return new BucketRoutes(
        view, partition.partition(), plan.buckets(), from, first, postponed.size());
  }

  /** So the commit can check that the writers together took each row of each input once. */
  private List<KeyRange.Span> spans() {
    List<LiveFile> files = piece.filesOfAllKeys();
    return IntStream.range(0, files.size())
        .mapToObj(
            index -> {
              LiveFile file = files.get(index);
              int bucket = PaimonFileHandle.of(file).bucket();
              return index < postponed.size()
                  ? routes.spanOf(index)
                  : new KeyRange.Span(
                      bucket < from ? file.rows() : 0, bucket < until ? file.rows() : 0);
            })
        .toList();
  }

  private Bytes edge(int bucket) {
    return bucket == 0 || bucket == plan.buckets()
        ? Bytes.EMPTY
        : Bytes.wrap(ByteBuffer.allocate(Integer.BYTES).putInt(bucket).array());
  }

  private static List<LiveFile> filesOf(Map<Integer, List<LiveFile>> files, int bucket) {
    return files.getOrDefault(bucket, List.of());
  }
}

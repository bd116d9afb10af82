package dev.screed.paimon;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.screed.memory.SpillFolder;
import dev.screed.model.FilePart;
import dev.screed.model.KeyRange;
import dev.screed.model.LiveFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.model.Task;
import dev.screed.paimon.format.ExactFormats;
import dev.screed.paimon.io.CreatedFiles;
import dev.screed.paimon.mergetree.KeyInterval;
import dev.screed.paimon.mergetree.MergePlan;
import dev.screed.paimon.mergetree.VectorMarks;
import dev.screed.paimon.postpone.PartitionRouting;
import dev.screed.paimon.postpone.RoutedBucket;
import dev.screed.paimon.table.DeletionVectors;
import dev.screed.paimon.table.PaimonBucket;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.paimon.table.PieceHandle;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.PieceChecksums;
import dev.screed.spi.ProgressMeter;
import dev.screed.spi.RowChecksum;
import dev.screed.spi.WriterContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.DeletionVectorsIndexFile;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.operation.MergeFileSplitRead;
import org.apache.paimon.operation.RawFileSplitRead;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.source.DeletionFile;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.types.VectorType;
import org.apache.paimon.utils.InternalRowUtils;
import org.jspecify.annotations.Nullable;

/** Reads a piece's rows before and after with Paimon's readers: of a keyed bucket, as merged. */
record PaimonVerification(
    PaimonTableView view, Piece piece, RewriteResult rewritten, ProgressMeter meter) {
  PieceChecksums run() {
    List<DataFileMeta> outputs = rewritten.files().stream().map(PaimonFileHandle::metaOf).toList();
    if (!piece.group().traits().mergesByKey()) {
      List<LiveFile> inputs =
          piece.partsToVerify().stream()
              .filter(part -> part.start() == 0)
              .map(FilePart::file)
              .toList();
      return new PieceChecksums(
          appended(metasOf(inputs), vectorsOf(inputs)), appended(outputs, Map.of()));
    }
    MergePlan merge = MergePlan.of(piece.tasks().get(0).payload());
    List<LiveFile> before = merge.with(piece.filesOfAllKeys());
    Map<String, Integer> promotions = merge.promotions();
    // Another range may name a promoted file that reaches into this one.
    List<DataFileMeta> after = new ArrayList<>(outputs);
    after.removeIf(file -> promotions.containsKey(file.fileName()));
    after.addAll(metasOf(merge.bystanders()));
    for (DataFileMeta file : metasOf(piece.filesOfAllKeys())) {
      Optional.ofNullable(promotions.get(file.fileName())).map(file::upgrade).ifPresent(after::add);
    }
    CreatedFiles trial = new CreatedFiles(view.table().fileIO());
    try {
      return new PieceChecksums(
          merged(metasOf(before), vectorsOf(before)), merged(after, newVectors(before, trial)));
    } finally {
      trial.deleteAll();
    }
  }

  /** Postponed rows count as Paimon's own writer would put them into their buckets. */
  PieceChecksums ofPartition(WriterContext context) throws IOException {
    CreatedFiles trial = new CreatedFiles(view.table().fileIO());
    try {
      PartitionRouting routing = new PartitionRouting(view, piece, trial, context);
      Map<Integer, List<LiveFile>> postponed = routing.stageForACheck();
      List<PieceChecksums> buckets = new ArrayList<>();
      for (RoutedBucket done : RoutedBucket.of(rewritten)) {
        Map<Boolean, List<LiveFile>> replaced =
            routing.filesOf(done.number()).stream()
                .collect(Collectors.partitioningBy(done::replaces));
        List<LiveFile> inputs = new ArrayList<>(requireNonNull(replaced.get(true)));
        inputs.addAll(postponed.getOrDefault(done.number(), List.of()));
        Bytes plan =
            RecordCodec.encode(new MergePlan(List.of(), requireNonNull(replaced.get(false))));
        Piece bucket = routing.pieceOf(done.number(), Task.of(inputs).withPayload(plan));
        buckets.add(
            new PaimonVerification(view, bucket, done.result().withRange(KeyRange.allOf(0)), meter)
                .run());
      }
      return buckets.stream().reduce(PieceChecksums::plus).orElseThrow();
    } finally {
      trial.deleteAll();
    }
  }

  private static List<DataFileMeta> metasOf(List<LiveFile> files) {
    return files.stream().map(PaimonFileHandle::metaOf).toList();
  }

  private PaimonBucket bucket() {
    return PaimonBucket.of(piece.group());
  }

  private RowChecksum appended(List<DataFileMeta> files, Map<String, DeletionFile> vectors) {
    RawFileSplitRead read =
        new ExactFormats(view.table(), view.outputFormat()).appendRead(view.writeType());
    RowChecksum checksum = new RowChecksum(value -> value, meter);
    try (RecordReader<InternalRow> rows =
        read.createReader(
            bucket().partition(), bucket().number(), files, inOrderOf(files, vectors))) {
      rows.forEachRemaining(row -> checksum.add(plain(row, view.writeType())));
    } catch (IOException | RuntimeException e) {
      throw RowChecksum.unreadable(piece.group().label(), e);
    }
    return checksum;
  }

  /** Of the piece's range of keys. */
  private RowChecksum merged(List<DataFileMeta> bucket, Map<String, DeletionFile> vectors) {
    KeyInterval keys = KeyInterval.of(rewritten.ranges().get(0), view.keyOrder());
    List<DataFileMeta> files = bucket.stream().filter(keys::overlaps).toList();
    RowChecksum checksum = new RowChecksum(value -> value, meter);
    RowType type = view.table().rowType();
    try (IOManager spill = IOManager.create(SpillFolder.folder(view.settings()).toString());
        RecordReader<KeyValue> rows = open(spill, files, inOrderOf(files, vectors))) {
      rows.filter(row -> keys.contains(row.key()))
          .forEachRemaining(row -> checksum.add(plain(row.value(), type)));
    } catch (Exception e) {
      throw RowChecksum.unreadable(piece.group().label(), e);
    }
    return checksum;
  }

  /** With vectors and no level 0, readers do not merge, and would see a key a vector missed. */
  private RecordReader<KeyValue> open(
      IOManager spill, List<DataFileMeta> files, List<@Nullable DeletionFile> vectors)
      throws IOException, ReflectiveOperationException {
    MergeFileSplitRead read =
        new ExactFormats(view.table(), view.outputFormat()).mergeRead().withIOManager(spill);
    BinaryRow partition = bucket().partition();
    int number = bucket().number();
    return view.options().deletionVectorsEnabled()
            && files.stream().allMatch(file -> file.level() > 0)
        ? read.createNoMergeReader(partition, number, files, vectors, /* onlyFilterKey= */ false)
            .filter(KeyValue::isAdd)
        : read.createMergeReader(partition, number, files, vectors, /* keepDelete= */ false);
  }

  private static Map<String, DeletionFile> vectorsOf(List<LiveFile> files) {
    return files.stream()
        .filter(file -> !file.deletes().isEmpty())
        .collect(
            toMap(PaimonFileHandle::nameOf, file -> DeletionVectors.fileOf(file.deletes().get(0))));
  }

  /** Paimon's reader takes vectors only from a file, so they are written as the commit will. */
  private Map<String, DeletionFile> newVectors(List<LiveFile> files, CreatedFiles trial) {
    Map<String, DeletionFile> vectors = new HashMap<>(vectorsOf(files));
    Set<String> marked = PieceHandle.of(rewritten).marks().keySet();
    if (!marked.isEmpty()) {
      DeletionVectorsIndexFile index =
          view.tableWith(Map.of(), trial)
              .store()
              .newIndexFileHandler()
              .dvIndex(bucket().partition(), bucket().number());
      Map<String, DeletionVector> changed = new HashMap<>();
      for (LiveFile file : files) {
        String name = PaimonFileHandle.nameOf(file);
        if (marked.contains(name)) {
          DeletionVectors.read(trial, file).ifPresent(old -> changed.put(name, old));
        }
      }
      VectorMarks.addTo(changed, rewritten, index.bitmap64());
      vectors.putAll(index.toDeletionFiles(List.of(index.writeSingleFile(changed))));
    }
    return vectors;
  }

  private static List<@Nullable DeletionFile> inOrderOf(
      List<DataFileMeta> files, Map<String, DeletionFile> vectors) {
    return files.stream().map(file -> vectors.get(file.fileName())).toList();
  }

  /** Copies a value out at once, since some of Paimon's readers reuse a nested row or array. */
  private static Object plain(Object value, DataType type) {
    if (value instanceof InternalRow row && type instanceof RowType struct) {
      return IntStream.range(0, struct.getFieldCount())
          .mapToObj(i -> at(row, i, struct.getTypeAt(i)))
          .toList();
    } else if (value instanceof InternalArray array) {
      DataType element =
          type instanceof VectorType vector
              ? vector.getElementType()
              : ((ArrayType) type).getElementType();
      return IntStream.range(0, array.size()).mapToObj(i -> at(array, i, element)).toList();
    } else if (value instanceof InternalMap map && type instanceof MultisetType bag) {
      return entries(map, new MapType(bag.getElementType(), DataTypes.INT()));
    } else if (value instanceof InternalMap map) {
      return entries(map, (MapType) type);
    } else if (value instanceof BinaryString text) {
      return text.toBytes();
    }
    return value instanceof Variant variant ? variant.toJson() : value;
  }

  /** In no order, since Paimon's readers do not agree on one. A key that occurs twice stays so. */
  private static Map<?, ?> entries(InternalMap map, MapType type) {
    InternalArray keys = map.keyArray();
    InternalArray values = map.valueArray();
    IdentityHashMap<List<?>, @Nullable Object> entries = new IdentityHashMap<>();
    for (int i = 0; i < map.size(); i++) {
      entries.put(
          Collections.singletonList(at(keys, i, type.getKeyType())),
          at(values, i, type.getValueType()));
    }
    return entries;
  }

  private static @Nullable Object at(DataGetters holder, int position, DataType type) {
    Object value = InternalRowUtils.get(holder, position, type);
    return value == null ? null : plain(value, type);
  }
}

package dev.screed.paimon.table;

import dev.screed.error.Failure;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.paimon.Snapshot;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.DeletionVectorsIndexFile;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.index.HashIndexFile;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DeletionFile;
import org.jspecify.annotations.Nullable;

/** The deletion vectors of one snapshot. A live file carries its own as its only delete. */
public final class DeletionVectors {
  private record Handle(long offset) {}

  private final Map<PaimonBucket, List<IndexFileMeta>> indexFiles = new HashMap<>();
  private final FileStoreTable table;
  private final IndexFileHandler handler;

  public DeletionVectors(PaimonTableView view, Snapshot snapshot) {
    this.table = view.table();
    this.handler = table.store().newIndexFileHandler();
    if (snapshot.indexManifest() == null) {
      return;
    }
    for (IndexManifestEntry entry : handler.readManifest(snapshot.indexManifest())) {
      String type = entry.indexFile().indexType();
      if (type.equals(DeletionVectorsIndexFile.DELETION_VECTORS_INDEX)) {
        // Paimon's reader ignores the vectors of a table that has since turned them off.
        if (view.options().deletionVectorsEnabled()) {
          PaimonBucket bucket = new PaimonBucket(entry.partition(), entry.bucket());
          indexFiles.computeIfAbsent(bucket, key -> new ArrayList<>()).add(entry.indexFile());
        }
      } else if (!type.equals(HashIndexFile.HASH_INDEX)) {
        throw UnsupportedTables.refusal(
            view.ref(), "has a global index (" + type + "), which must be rebuilt with its files");
      }
    }
  }

  public List<IndexFileMeta> indexFiles(PaimonBucket bucket) {
    return indexFiles.getOrDefault(bucket, List.of());
  }

  /** By the name of the data file. */
  public Map<String, LiveDelete> of(PaimonBucket bucket) {
    Map<String, LiveDelete> vectors = new HashMap<>();
    if (!indexFiles(bucket).isEmpty()) {
      DeletionVectorsIndexFile index = handler.dvIndex(bucket.partition(), bucket.number());
      for (var entry : index.toDeletionFiles(indexFiles(bucket)).entrySet()) {
        DeletionFile vector = entry.getValue();
        // Old writers did not record the count.
        Long recorded = vector.cardinality();
        long rows = recorded != null ? recorded : index.readDeletionVector(vector).getCardinality();
        Bytes handle = RecordCodec.encode(new Handle(vector.offset()));
        vectors.put(
            entry.getKey(), new LiveDelete(vector.path(), false, vector.length(), rows, handle));
      }
    }
    return vectors;
  }

  /**
   * Whether the vector that a file has now deletes the rows that its planned one does. A commit of
   * other files moves the vectors that share an index file with theirs. Throws if one cannot be
   * read.
   */
  public boolean deleteTheSame(LiveFile planned, @Nullable LiveDelete now) {
    LiveDelete before = planned.deletes().isEmpty() ? null : planned.deletes().get(0);
    if (before == null || now == null || before.equals(now)) {
      return Objects.equals(before, now);
    } else if (before.rows() != now.rows()) {
      return false;
    }
    return Arrays.equals(
        DeletionVector.serializeToBytes(read(table.fileIO(), before)),
        DeletionVector.serializeToBytes(read(table.fileIO(), now)));
  }

  public static Optional<DeletionVector> read(FileIO io, LiveFile file) {
    return file.deletes().stream().findFirst().map(vector -> read(io, vector));
  }

  public static DeletionFile fileOf(LiveDelete vector) {
    long offset = RecordCodec.decode(Handle.class, vector.handle()).offset;
    return new DeletionFile(vector.location(), offset, vector.bytes(), vector.rows());
  }

  static DeletionVector read(FileIO io, LiveDelete vector) {
    DeletionVector positions;
    try {
      positions = DeletionVector.read(io, fileOf(vector));
    } catch (IOException | RuntimeException e) {
      String cause = Failure.describe(e);
      throw new Failure(
          "Cannot read the deletion vectors in " + vector.location() + ": " + cause, e);
    }
    if (positions.getCardinality() != vector.rows()) {
      throw Failure.wrongRowCount(vector.location(), vector.rows(), positions.getCardinality());
    }
    return positions;
  }
}

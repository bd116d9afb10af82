package dev.screed.paimon.mergetree;

import dev.screed.model.RewriteResult;
import dev.screed.paimon.table.PieceHandle;
import dev.screed.serde.Bytes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.io.function.Uncheck;
import org.apache.paimon.deletionvectors.Bitmap64DeletionVector;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.DeletionVector;

/**
 * The rows that one writer marks as deleted. A bucket has one index file for all its vectors, so
 * the commit unites the marks of its writers with the old vectors, and writes that.
 */
public final class VectorMarks {
  private final Map<String, DeletionVector> byFile = new TreeMap<>();

  public void mark(String file, long position) {
    byFile.computeIfAbsent(file, name -> new Bitmap64DeletionVector()).delete(position);
  }

  public Optional<DeletionVector> of(String file) {
    return Optional.ofNullable(byFile.get(file));
  }

  public Map<String, Bytes> pack() throws IOException {
    Map<String, Bytes> packed = new TreeMap<>();
    for (Map.Entry<String, DeletionVector> marks : byFile.entrySet()) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      marks.getValue().serializeTo(new DataOutputStream(bytes));
      packed.put(marks.getKey(), Bytes.wrap(bytes.toByteArray()));
    }
    return packed;
  }

  /** Adds a piece's marks to vectors by file name. A new vector is of the index's own sort. */
  public static void addTo(
      Map<String, DeletionVector> vectors, RewriteResult piece, boolean bitmap64) {
    PieceHandle.of(piece)
        .marks()
        .forEach(
            (file, packed) -> {
              DeletionVector vector =
                  vectors.computeIfAbsent(
                      file,
                      name -> bitmap64 ? new Bitmap64DeletionVector() : new BitmapDeletionVector());
              DataInputStream bytes =
                  new DataInputStream(new ByteArrayInputStream(packed.toArray()));
              Uncheck.get(() -> DeletionVector.read(bytes, null))
                  .forEachDeletedPosition(vector::delete);
            });
  }
}

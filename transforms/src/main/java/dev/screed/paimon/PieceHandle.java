package dev.screed.paimon;

import dev.screed.table.Bytes;
import dev.screed.table.RecordCodec;
import dev.screed.table.Rewritten;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a piece wrote beside its data files.
 *
 * @param vectors all deletion vectors of a primary-key bucket, if it has any left
 * @param created every file that the piece wrote, of any kind
 */
record PieceHandle(List<Bytes> changelog, @Nullable Bytes vectors, List<String> created) {
  static PieceHandle of(Rewritten piece) {
    return RecordCodec.decode(PieceHandle.class, piece.handle());
  }
}

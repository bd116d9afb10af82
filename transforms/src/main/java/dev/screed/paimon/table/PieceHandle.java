package dev.screed.paimon.table;

import dev.screed.model.RewriteResult;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import java.util.List;
import java.util.Map;

/**
 * What a piece made beside its data files.
 *
 * @param marks by the name of a file, the rows of it that the piece has found replaced
 */
public record PieceHandle(List<Bytes> changelog, Map<String, Bytes> marks) {
  public static PieceHandle of(RewriteResult piece) {
    return piece.handle().equals(Bytes.EMPTY)
        ? new PieceHandle(List.of(), Map.of())
        : RecordCodec.decode(PieceHandle.class, piece.handle());
  }
}

package dev.screed.paimon.merge.engine;

import dev.screed.paimon.table.PaimonTableView;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.RecordLevelExpire;
import org.apache.paimon.types.RowType;

/**
 * A table's record-level expiry, as of now.
 *
 * @param field the position of the time field in a row
 */
public record RowExpiry(int field, Function<InternalRow, Optional<Long>> seconds, long oldestKept) {
  public static Optional<RowExpiry> of(PaimonTableView view) {
    Duration life = view.options().recordLevelExpireTime();
    if (life == null) {
      return Optional.empty();
    }
    RowType type = view.valueType();
    int field = type.getFieldIndex(view.options().recordLevelTimeField());
    var seconds =
        RecordLevelExpire.createFieldGetterAndConvertToSecond(type.getTypeAt(field), field);
    return Optional.of(
        new RowExpiry(field, seconds, Instant.now().getEpochSecond() - life.toSeconds()));
  }

  public boolean hasExpired(InternalRow row) {
    return seconds.apply(row).filter(time -> time < oldestKept).isPresent();
  }
}

package dev.screed.paimon.merge.engine;

import dev.screed.columnar.merge.UndefinedOrder;
import dev.screed.columnar.rows.RowTable;
import dev.screed.paimon.table.PaimonTableView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.utils.UserDefinedSeqComparator;

/** Orders a key's rows: by the sequence fields, the sequence number, and then retractions first. */
public final class VersionOrder {
  private record Ranked(RowVersion version, InternalRow fields, long sequence) {}

  private final List<Ranked> ranked = new ArrayList<>();
  private final MergeSchema schema;
  private final RowTable table;
  private final boolean looksUp;
  private final List<Integer> fields;
  private final Comparator<Ranked> byAge;
  private final Comparator<Ranked> complete;

  VersionOrder(PaimonTableView view, MergeSchema schema, RowTable table) {
    this.schema = schema;
    this.table = table;
    this.looksUp = view.options().needLookup() && !view.options().lookupStrategy().isFirstRow;
    UserDefinedSeqComparator byFields =
        UserDefinedSeqComparator.create(view.valueType(), view.options());
    this.fields =
        byFields == null ? List.of() : Arrays.stream(byFields.compareFields()).boxed().toList();
    this.byAge =
        (one, other) -> {
          int order = byFields == null ? 0 : byFields.compare(one.fields, other.fields);
          return order != 0 ? order : Long.compare(one.sequence, other.sequence);
        };
    this.complete =
        (one, other) -> {
          int order = byAge.compare(one, other);
          return order != 0 ? order : Boolean.compare(one.version.isAdd(), other.version.isAdd());
        };
  }

  /** The oldest first. */
  public void sort(List<RowVersion> versions) {
    if (versions.size() == 1) {
      return;
    }
    ranked.clear();
    for (RowVersion version : versions) {
      Ranked own = rank(version);
      int place = Collections.binarySearch(ranked, own, complete);
      if (place >= 0 && !isHarmlessTie(version, ranked.get(place).version)) {
        throw new UndefinedOrder("two rows have the same key and sequence number");
      }
      ranked.add(place < 0 ? -place - 1 : place, own);
    }
    for (int i = 0; i < ranked.size(); i++) {
      versions.set(i, ranked.get(i).version);
    }
  }

  /** A lookup writes an older row that wins again, on a lower level, and then ignores the first. */
  private boolean isHarmlessTie(RowVersion one, RowVersion other) {
    return looksUp && one.level() > 0 && other.level() > 0;
  }

  /** Puts a row that was looked up before the first that is newer. */
  public void insert(RowVersion found, List<RowVersion> sorted) {
    Ranked own = rank(found);
    int place = 0;
    while (place < sorted.size() && byAge.compare(own, rank(sorted.get(place))) >= 0) {
      place++;
    }
    sorted.add(place, found);
  }

  private Ranked rank(RowVersion version) {
    int reference = version.reference();
    InternalRow values =
        fields.isEmpty()
            ? BinaryRow.EMPTY_ROW
            : schema.value(table.batchOf(reference), version.row(), fields);
    return new Ranked(version, values, table.number(MergeSchema.SEQUENCE, reference));
  }
}

package dev.screed.paimon.merge;

import dev.screed.columnar.merge.UndefinedOrder;
import dev.screed.columnar.rows.RowTable;
import dev.screed.paimon.table.PaimonTableView;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.utils.UserDefinedSeqComparator;

/** Orders a key's rows: by the sequence fields, the sequence number, and then retractions first. */
final class VersionOrder {
  private record Ranked(RowVersion version, InternalRow fields, long sequence) {}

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
    this.complete = byAge.thenComparing(row -> row.version.isAdd());
  }

  /** The oldest first. */
  void sort(List<RowVersion> versions) {
    if (versions.size() == 1) {
      return;
    }
    Ranked[] ranked = new Ranked[versions.size()];
    Arrays.setAll(ranked, i -> rank(versions.get(i)));
    Arrays.sort(ranked, complete);
    for (int i = 0; i < ranked.length; i++) {
      if (i > 0 && isTie(ranked[i - 1], ranked[i])) {
        throw new UndefinedOrder("two rows have the same key and sequence number");
      }
      versions.set(i, ranked[i].version);
    }
  }

  /** A lookup writes an older row that wins again, on a lower level, and then ignores the first. */
  private boolean isTie(Ranked one, Ranked other) {
    return complete.compare(one, other) == 0
        && !(looksUp && one.version.level() > 0 && other.version.level() > 0);
  }

  /** Puts a row that was looked up before the first that is newer. */
  void insert(RowVersion found, List<RowVersion> sorted) {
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

package dev.screed.columnar.orc.copy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.orc.OrcProto.ColumnEncoding;
import org.apache.orc.OrcProto.Stream.Kind;
import org.apache.orc.TypeDescription;

/** A struct, which has no values of its own, or a list or a map, which has its lengths. */
final class NestedColumn extends SplicedColumn {
  private final List<SplicedColumn> children;
  private final boolean isStruct = type.getCategory() == TypeDescription.Category.STRUCT;
  private final StreamOutput lengths = newStream(Kind.LENGTH);

  NestedColumn(TypeDescription type, Chunks chunks, List<SplicedColumn> children) {
    super(type, chunks);
    Unspliceable.unless(type.getCategory() != TypeDescription.Category.UNION, "it has a union");
    this.children = children;
  }

  @Override
  Feed openValues(InputStripe input) throws IOException {
    List<Feed> feeds = new ArrayList<>();
    for (SplicedColumn child : children) {
      feeds.add(child.open(input));
    }
    IntegerRuns runs = isStruct ? null : input.integers(input.copy(type, lengths), false);
    return new Feed(
        () -> {
          if (runs != null) {
            runs.mark();
          }
          for (Feed feed : feeds) {
            feed.mark().run();
          }
        },
        count -> {
          int items = runs == null ? count : itemsIn(runs, count);
          for (Feed feed : feeds) {
            feed.entries().move(items);
          }
        });
  }

  private int itemsIn(IntegerRuns runs, int containers) throws IOException {
    long items = 0;
    for (int i = 0; i < containers; i++) {
      int length = runs.nextInt();
      Unspliceable.unless(length >= 0, "a length is negative");
      statistics.updateCollectionLength(length);
      items += length;
    }
    return Math.toIntExact(items);
  }

  @Override
  List<StreamOutput> finishValues() {
    return isStruct ? List.of() : List.of(lengths);
  }

  @Override
  ColumnEncoding encoding() {
    return isStruct ? encoded(ColumnEncoding.Kind.DIRECT) : super.encoding();
  }

  @Override
  Stream<SplicedColumn> flattened() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(SplicedColumn::flattened));
  }
}

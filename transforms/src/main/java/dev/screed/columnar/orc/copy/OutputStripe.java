package dev.screed.columnar.orc.copy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.orc.OrcProto.Stream.Kind;

/** The stripe that inputs are being added to. */
final class OutputStripe {
  /** The root, without its children, and then each of those. One is in the cache at a time. */
  private final List<SplicedColumn> columns = new ArrayList<>();

  private final OrcLayout layout;
  long rows;
  long inputBytes;

  OutputStripe(OrcLayout layout, Chunks chunks) {
    this.layout = layout;
    columns.add(new NestedColumn(layout.schema(), chunks, List.of()));
    columns.addAll(SplicedColumn.childrenOf(layout.schema(), layout, chunks));
  }

  OutputStripe add(InputStripe input) throws IOException {
    Unspliceable.unless(!input.has(layout.schema(), Kind.PRESENT), "whole rows may be null");
    long end = rows + input.information.getNumberOfRows();
    for (SplicedColumn column : columns) {
      SplicedColumn.Feed feed = column.open(input);
      for (long row = rows, count; row < end; row += count) {
        long inGroup = row % OrcLayout.ROWS_IN_GROUP;
        if (inGroup == 0) {
          feed.mark().run();
        }
        count = Math.min(end - row, OrcLayout.ROWS_IN_GROUP - inGroup);
        feed.entries().move((int) count);
      }
      input.closeStreams();
    }
    rows = end;
    inputBytes += input.information.getDataLength();
    return this;
  }

  /** In the order of their ids. */
  List<SplicedColumn> allColumns() {
    return columns.stream().flatMap(SplicedColumn::flattened).toList();
  }
}

package dev.screed.columnar.orc.copy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.ColumnEncoding;
import org.apache.orc.OrcProto.Stream.Kind;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.ColumnStatisticsImpl;

/**
 * One column of the open stripe. Row groups start at other rows than they did in the inputs, so it
 * decodes each value for the index, even where it copies the streams.
 */
abstract class SplicedColumn {
  /** Moves some of an input's entries. */
  interface Mover {
    void move(int count) throws IOException;
  }

  /** A column's share of one input. {@code mark} starts a row group at the next entry. */
  record Feed(IORunnable mark, Mover entries) {}

  /** The streams are in the order of their positions in the index. */
  record Finished(
      List<StreamOutput> streams,
      ColumnEncoding encoding,
      OrcProto.RowIndex index,
      ColumnStatisticsImpl statistics) {}

  final TypeDescription type;
  final Chunks chunks;

  /** Of the open row group. */
  ColumnStatisticsImpl statistics;

  private final List<ColumnStatisticsImpl> groups = new ArrayList<>();
  private final Bits present = new Bits();

  SplicedColumn(TypeDescription type, Chunks chunks) {
    this.type = type;
    this.chunks = chunks;
    this.statistics = ColumnStatisticsImpl.create(type);
  }

  static SplicedColumn of(TypeDescription type, OrcLayout layout, Chunks chunks) {
    return switch (type.getCategory()) {
      case BOOLEAN -> new NumberColumns.Booleans(type, chunks);
      case BYTE -> new NumberColumns.SingleBytes(type, chunks);
      case SHORT, INT, LONG, DATE -> new NumberColumns.Integers(type, chunks);
      case FLOAT, DOUBLE -> new NumberColumns.Floats(type, chunks);
      case DECIMAL -> new NumberColumns.Decimals(type, chunks);
      case TIMESTAMP, TIMESTAMP_INSTANT ->
          new NumberColumns.Timestamps(type, chunks, layout.zone());
      case STRING, CHAR, VARCHAR, BINARY -> new TextColumn(type, chunks);
      case STRUCT, LIST, MAP, UNION ->
          new NestedColumn(type, chunks, childrenOf(type, layout, chunks));
    };
  }

  static List<SplicedColumn> childrenOf(TypeDescription type, OrcLayout layout, Chunks chunks) {
    return type.getChildren().stream().map(child -> of(child, layout, chunks)).toList();
  }

  /** Its feed moves only the entries that are not null. */
  abstract Feed openValues(InputStripe input) throws IOException;

  abstract List<StreamOutput> finishValues() throws IOException;

  ColumnEncoding encoding() {
    return encoded(ColumnEncoding.Kind.DIRECT_V2);
  }

  /** This column and all below it, in the order of their ids. */
  Stream<SplicedColumn> flattened() {
    return Stream.of(this);
  }

  static ColumnEncoding encoded(ColumnEncoding.Kind kind) {
    return ColumnEncoding.newBuilder().setKind(kind).build();
  }

  boolean takes(ColumnEncoding.Kind encoding) {
    return encoding == encoding().getKind();
  }

  final Feed open(InputStripe input) throws IOException {
    ColumnEncoding stored = input.encoding(type);
    Unspliceable.unless(
        stored.hasKind() && takes(stored.getKind()), "a column has another encoding");
    present.open(input.has(type, Kind.PRESENT) ? input.read(type, Kind.PRESENT) : null);
    Feed values = openValues(input);
    return new Feed(
        () -> {
          statistics = ColumnStatisticsImpl.create(type);
          groups.add(statistics);
          present.mark();
          values.mark.run();
        },
        count -> {
          chunks.hold(count / Byte.SIZE);
          int nulls = present.add(count);
          if (nulls > 0) {
            statistics.setNull();
          }
          statistics.increment(count - nulls);
          values.entries.move(count - nulls);
        });
  }

  final Finished finish() throws IOException {
    List<StreamOutput> streams = new ArrayList<>();
    if (present.hasZeros()) {
      streams.add(present.writeTo(newStream(Kind.PRESENT)));
    }
    streams.addAll(finishValues());
    ColumnStatisticsImpl all = ColumnStatisticsImpl.create(type);
    for (StreamOutput stream : streams) {
      stream.endChunk();
      all.updateByteCount(stream.getBufferSize());
    }
    OrcProto.RowIndex.Builder index = OrcProto.RowIndex.newBuilder();
    for (int group = 0; group < groups.size(); group++) {
      OrcProto.RowIndexEntry.Builder entry =
          index.addEntryBuilder().setStatistics(groups.get(group).serialize());
      for (StreamOutput stream : streams) {
        stream.addPositions(group, entry);
      }
      all.merge(groups.get(group));
    }
    return new Finished(streams, encoding(), index.build(), all);
  }

  final StreamOutput newStream(Kind kind) {
    return new StreamOutput(kind, chunks);
  }
}

package dev.screed.columnar.orc.copy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.ColumnEncoding;
import org.apache.orc.OrcProto.Stream.Kind;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** An input's stripe in memory, whose columns open their streams. */
public final class InputStripe {
  private record Name(int column, Kind kind) {}

  final OrcProto.StripeInformation information;
  private final OrcProto.StripeFooter footer;
  private final Map<Name, ByteBuffer> streams = new HashMap<>();
  private final int chunkBytes;
  private final Chunks chunks;
  private final List<StreamInput> open = new ArrayList<>();
  private final List<IntegerRuns> openRuns = new ArrayList<>();

  InputStripe(
      OrcProto.StripeInformation information,
      OrcProto.StripeFooter footer,
      ByteBuffer bytes,
      int chunkBytes,
      Chunks chunks) {
    this.information = information;
    this.footer = footer;
    this.chunkBytes = chunkBytes;
    this.chunks = chunks;
    int at = 0;
    for (OrcProto.Stream stream : footer.getStreamsList()) {
      int length = Math.toIntExact(stream.getLength());
      // A kind that is newer than this library would pass for the first.
      Unspliceable.unless(stream.hasKind(), "it has a stream of an unknown kind");
      streams.put(new Name(stream.getColumn(), stream.getKind()), bytes.slice(at, length));
      at += length;
    }
  }

  boolean has(TypeDescription column, Kind kind) {
    return streams.containsKey(new Name(column.getId(), kind));
  }

  ColumnEncoding encoding(TypeDescription column) {
    return footer.getColumns(column.getId());
  }

  boolean isRelativeTo(TimeZone zone) {
    return !footer.getWriterTimezone().isEmpty()
        && TimeZone.getTimeZone(footer.getWriterTimezone()).hasSameRules(zone);
  }

  StreamInput read(TypeDescription column, Kind kind) {
    return open(column, kind, null);
  }

  /** Reads the stream of the copy's kind, and adds it to the copy. */
  StreamInput copy(TypeDescription column, StreamOutput copy) {
    return open(column, copy.kind, copy);
  }

  IntegerRuns integers(StreamInput input, boolean signed) {
    IntegerRuns runs = new IntegerRuns(input, signed);
    openRuns.add(runs);
    return runs;
  }

  /** Checks that the streams opened so far held just what was read. */
  void closeStreams() {
    Unspliceable.unless(
        openRuns.stream().noneMatch(IntegerRuns::isInRun), "a stream has too many values");
    open.forEach(StreamInput::close);
    openRuns.clear();
    open.clear();
  }

  private StreamInput open(TypeDescription column, Kind kind, @Nullable StreamOutput copy) {
    ByteBuffer stored =
        streams.getOrDefault(new Name(column.getId(), kind), ByteBuffer.allocate(0));
    StreamInput input = new StreamInput(stored, chunkBytes, chunks, copy);
    open.add(input);
    return input;
  }
}

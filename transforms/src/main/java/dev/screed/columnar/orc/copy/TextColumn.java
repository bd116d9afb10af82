package dev.screed.columnar.orc.copy;

import dev.screed.columnar.vector.ByteValues;
import java.io.IOException;
import java.util.List;
import org.apache.orc.OrcProto.ColumnEncoding;
import org.apache.orc.OrcProto.Stream.Kind;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.IntegerWriter;
import org.apache.orc.impl.RunLengthIntegerWriterV2;
import org.jspecify.annotations.Nullable;

/**
 * Text or binary values. As in ORC's own writer, a stripe's text starts with a dictionary, and goes
 * on without one if most values are distinct. From then on the inputs' text is copied.
 */
final class TextColumn extends SplicedColumn {
  private final boolean isBinary = type.getCategory() == TypeDescription.Category.BINARY;
  private final StreamOutput data = newStream(Kind.DATA);
  private final StreamOutput lengths = newStream(Kind.LENGTH);
  private final IntegerWriter lengthRuns = newRuns(lengths);
  private @Nullable StripeDictionary dictionary = isBinary ? null : new StripeDictionary(chunks);

  TextColumn(TypeDescription type, Chunks chunks) {
    super(type, chunks);
  }

  @Override
  boolean takes(ColumnEncoding.Kind encoding) {
    return encoding == ColumnEncoding.Kind.DIRECT_V2
        || (encoding == ColumnEncoding.Kind.DICTIONARY_V2 && !isBinary);
  }

  @Override
  Feed openValues(InputStripe input) throws IOException {
    ColumnEncoding stored = input.encoding(type);
    boolean direct = stored.getKind() == ColumnEncoding.Kind.DIRECT_V2;
    // A whole row group is enough to judge by, whether the input's writer did or this does.
    if ((direct && input.information.getNumberOfRows() >= OrcLayout.ROWS_IN_GROUP)
        || (dictionary != null
            && dictionary.size() >= OrcLayout.ROWS_IN_GROUP
            && !dictionary.paysOff())) {
      dropDictionary();
    }
    IntegerRuns sizes = input.integers(input.read(type, Kind.LENGTH), false);
    return direct
        ? fromText(input, sizes)
        : fromDictionary(input, sizes, stored.getDictionarySize());
  }

  private Feed fromText(InputStripe input, IntegerRuns sizes) {
    StripeDictionary own = dictionary;
    if (own != null) {
      StreamInput text = input.read(type, Kind.DATA);
      return new Feed(own::mark, count -> lookUp(text, sizes, own, count));
    }
    StreamInput text = input.copy(type, data);
    return new Feed(
        () -> {
          text.mark();
          lengthRuns.getPosition(lengths.newMark());
        },
        count -> copy(text, sizes, count));
  }

  private void copy(StreamInput text, IntegerRuns sizes, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      int length = sizes.nextInt();
      int at = text.take(length);
      lengthRuns.write(length);
      if (isBinary) {
        statistics.updateBinary(text.bytes(), at, length, 1);
      } else {
        statistics.updateString(text.bytes(), at, length, 1);
      }
    }
  }

  private void lookUp(StreamInput text, IntegerRuns sizes, StripeDictionary own, int count)
      throws IOException {
    own.reserve(count);
    for (int i = 0; i < count; i++) {
      int length = sizes.nextInt();
      int at = text.take(length);
      own.add(text.bytes(), at, length);
      statistics.updateString(text.bytes(), at, length, 1);
    }
  }

  private Feed fromDictionary(InputStripe input, IntegerRuns sizes, int entryCount)
      throws IOException {
    StreamInput text = input.read(type, Kind.DICTIONARY_DATA);
    ByteValues entries = StripeDictionary.newTexts();
    for (int i = 0; i < entryCount; i++) {
      int length = sizes.nextInt();
      int at = text.take(length);
      entries.add(text.bytes(), at, length);
    }
    IntegerRuns ids = input.integers(input.read(type, Kind.DATA), false);
    int[] uses = new int[entryCount];
    StripeDictionary own = dictionary;
    if (own == null) {
      return new Feed(
          this::markText,
          count -> moveIds(ids, count, entries, uses, id -> write(entries, id, data)));
    }
    int[] ownIds = own.idsOf(entries);
    return new Feed(
        own::mark,
        count -> {
          own.reserve(count);
          moveIds(ids, count, entries, uses, id -> own.add(ownIds[id]));
        });
  }

  /** The statistics see each entry once. {@code uses} is all zero before and after. */
  private void moveIds(
      IntegerRuns ids, int count, ByteValues entries, int[] uses, StripeDictionary.IdSink sink)
      throws IOException {
    int[] used = new int[Math.min(count, uses.length) + 1];
    int distinct = 0;
    for (int i = 0; i < count; i++) {
      int id = ids.nextInt();
      used[distinct] = id;
      distinct += uses[id]++ == 0 ? 1 : 0;
      sink.add(id);
    }
    for (int i = 0; i < distinct; i++) {
      int id = used[i];
      statistics.updateString(
          entries.bytes(), entries.start(id), entries.end(id) - entries.start(id), uses[id]);
      uses[id] = 0;
    }
  }

  private void markText() throws IOException {
    data.getPosition(data.newMark());
    lengthRuns.getPosition(lengths.newMark());
  }

  private void write(ByteValues entries, int id, StreamOutput text) throws IOException {
    int length = entries.end(id) - entries.start(id);
    text.write(entries.bytes(), entries.start(id), length);
    lengthRuns.write(length);
  }

  private void dropDictionary() throws IOException {
    StripeDictionary own = dictionary;
    if (own != null) {
      dictionary = null;
      own.drain(this::markText, id -> write(own.entries, id, data));
    }
  }

  @Override
  List<StreamOutput> finishValues() throws IOException {
    StripeDictionary own = dictionary;
    if (own == null || !own.paysOff()) {
      dropDictionary();
      lengthRuns.flush();
      return List.of(data, lengths);
    }
    StreamOutput text = newStream(Kind.DICTIONARY_DATA);
    int[] sorted = own.sorted();
    int[] ranks = new int[sorted.length];
    for (int rank = 0; rank < sorted.length; rank++) {
      ranks[sorted[rank]] = rank;
      write(own.entries, sorted[rank], text);
    }
    lengthRuns.flush();
    IntegerWriter idRuns = newRuns(data);
    own.drain(() -> idRuns.getPosition(data.newMark()), id -> idRuns.write(ranks[id]));
    idRuns.flush();
    return List.of(data, lengths, text);
  }

  @Override
  ColumnEncoding encoding() {
    return dictionary == null
        ? super.encoding()
        : ColumnEncoding.newBuilder()
            .setKind(ColumnEncoding.Kind.DICTIONARY_V2)
            .setDictionarySize(dictionary.entries.size())
            .build();
  }

  private static IntegerWriter newRuns(StreamOutput stream) {
    return new RunLengthIntegerWriterV2(stream, /* signed= */ false, /* alignedBitpacking= */ true);
  }
}

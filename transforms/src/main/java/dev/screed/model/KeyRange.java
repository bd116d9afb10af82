package dev.screed.model;

import dev.screed.serde.Bytes;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What one writer took of a merge or a sort: the keys from one up to, and without, another.
 *
 * @param from as the kind encodes it. Like {@code until}, it is empty where the range is open.
 * @param spans the rows that this came to in each input of a merge, in the inputs' order. A sort
 *     has one span, among all its sorted rows.
 */
public record KeyRange(Bytes from, Bytes until, List<Span> spans) {
  /** The rows of a file from one position up to, and without, another. */
  public record Span(long from, long until) {
    public long rows() {
      return until - from;
    }
  }

  /** The one range of a sort that has one writer. */
  public static KeyRange allOf(long rows) {
    return new KeyRange(Bytes.EMPTY, Bytes.EMPTY, List.of(new Span(0, rows)));
  }

  /**
   * Says where a merge's ranges, in their order, fail to hold each key and each input's row once.
   */
  static Optional<String> flawIn(List<KeyRange> ranges, List<LiveFile> inputs) {
    return gapIn(ranges)
        .or(
            () ->
                IntStream.range(0, inputs.size())
                    .filter(input -> !takeEachRowOnce(ranges, input, inputs.get(input).rows()))
                    .mapToObj(
                        input ->
                            "they do not take each row of "
                                + inputs.get(input).location()
                                + " once")
                    .findFirst());
  }

  /** The same for the ranges of a sort of so many rows. */
  static Optional<String> flawIn(List<KeyRange> ranges, long rows) {
    return gapIn(ranges)
        .or(
            () ->
                takeEachRowOnce(ranges, 0, rows)
                    ? Optional.empty()
                    : Optional.of("they do not take each row once"));
  }

  private static Optional<String> gapIn(List<KeyRange> ranges) {
    Bytes key = Bytes.EMPTY;
    for (int i = 0; i < ranges.size(); i++) {
      if (!ranges.get(i).from.equals(key) || (i > 0 && key.equals(Bytes.EMPTY))) {
        return Optional.of("range " + (i + 1) + " does not start where the one before it ends");
      }
      key = ranges.get(i).until;
    }
    return key.equals(Bytes.EMPTY) ? Optional.empty() : Optional.of("the last range is missing");
  }

  private static boolean takeEachRowOnce(List<KeyRange> ranges, int input, long rows) {
    long position = 0;
    for (KeyRange range : ranges) {
      Span span = range.spans.get(input);
      if (span.from != position || span.until < position) {
        return false;
      }
      position = span.until;
    }
    return position == rows;
  }
}

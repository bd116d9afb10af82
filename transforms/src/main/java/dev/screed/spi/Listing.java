package dev.screed.spi;

import dev.screed.serde.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * How the listing of a table began.
 *
 * @param shares what other workers are to list. With none, all files have been listed already.
 */
public record Listing(ListingNotes notes, List<Bytes> shares) {
  /** The request for a manifest takes about as long as this many of its entries. */
  private static final int FILES_IN_A_REQUEST = 100;

  /** Some neighbours among the manifests or the folders. */
  public record Span(int from, int until) {
    public <T> List<T> of(List<T> all) {
      return all.subList(from, until);
    }
  }

  public static Listing whole(ListingNotes notes) {
    return new Listing(notes, List.of());
  }

  public static long weighManifest(long files) {
    return Math.max(FILES_IN_A_REQUEST, files);
  }

  /** Cuts a list into spans that weigh {@code most}, or else have one item. There is always one. */
  public static <T> List<Span> spans(List<T> items, ToLongFunction<T> weigh, long most) {
    List<Span> spans = new ArrayList<>();
    int from = 0;
    long filled = 0;
    for (int i = 0; i < items.size(); i++) {
      long weight = weigh.applyAsLong(items.get(i));
      if (i > from && weight > most - filled) {
        spans.add(new Span(from, i));
        from = i;
        filled = 0;
      }
      filled += weight;
    }
    spans.add(new Span(from, items.size()));
    return spans;
  }
}

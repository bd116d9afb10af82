package dev.screed.paimon.postpone;

import dev.screed.model.LiveFile;
import dev.screed.model.RewriteResult;
import dev.screed.paimon.table.PaimonFileHandle;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import java.util.List;

/**
 * What a writer has made of one real bucket.
 *
 * @param replaced the names of the real files that go, or change their level
 * @param result the files that come, with the changelog and the marks in its handle
 */
public record RoutedBucket(int number, List<String> replaced, RewriteResult result) {
  private record All(List<RoutedBucket> buckets) {}

  public static List<RoutedBucket> of(RewriteResult piece) {
    return RecordCodec.decode(All.class, piece.handle()).buckets;
  }

  static Bytes handleOf(List<RoutedBucket> buckets) {
    return RecordCodec.encode(new All(buckets));
  }

  public boolean replaces(LiveFile file) {
    return replaced.contains(PaimonFileHandle.nameOf(file));
  }
}

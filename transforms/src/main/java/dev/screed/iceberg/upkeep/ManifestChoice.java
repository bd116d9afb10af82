package dev.screed.iceberg.upkeep;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.Pair;

/**
 * Chooses which manifests of one spec and content to rewrite, and cuts them into shares. What the
 * shares come to is healthy by the same rules, so a second run does nothing.
 */
final class ManifestChoice {
  /** A writer sees its file grow by whole blocks, so it passes the target by up to this much. */
  private static final long OVERSHOOT = 256 << 10;

  private static final long HEADER_BYTES = 8 << 10;
  private static final long FEWEST_BYTES_AN_ENTRY = 20;
  private static final int TARGETS_IN_A_SHARE = 4;

  /** Manifests are out of order once this many large ones may hold the same partition. */
  private static final int TOO_DEEP = 3;

  /** A manifest's range of the first partition field. The bounds are ranks among all of them. */
  private record Span(ManifestFile manifest, int lower, int upper) {}

  private final List<Span> byLowerBound;
  private final long target;

  private ManifestChoice(List<ManifestFile> manifests, PartitionSpec spec, long target) {
    this.target = target;
    this.byLowerBound =
        (spec.isPartitioned()
                ? spans(manifests, spec.partitionType().fields().get(0).type().asPrimitiveType())
                : manifests.stream().map(one -> new Span(one, 0, 0)))
            .sorted(Comparator.comparingInt(Span::lower).thenComparingInt(Span::upper))
            .toList();
  }

  /** Each share has one spec and one content, and no two of those overlap in their partitions. */
  static List<List<ManifestFile>> shares(
      List<ManifestFile> all, Map<Integer, PartitionSpec> specs, long target) {
    Map<Pair<Integer, ManifestContent>, List<ManifestFile>> alike = new LinkedHashMap<>();
    for (ManifestFile manifest : all) {
      if (canRewrite(manifest, requireNonNull(specs.get(manifest.partitionSpecId())))) {
        alike
            .computeIfAbsent(
                Pair.of(manifest.partitionSpecId(), manifest.content()), key -> new ArrayList<>())
            .add(manifest);
      }
    }
    List<List<ManifestFile>> shares = new ArrayList<>();
    alike.forEach(
        (key, manifests) -> {
          ManifestChoice choice =
              new ManifestChoice(manifests, requireNonNull(specs.get(key.first())), target);
          shares.addAll(choice.cut(choice.unhealthy()));
        });
    return shares;
  }

  /** Iceberg reads a partition value as null once its column is dropped, and would write that. */
  private static boolean canRewrite(ManifestFile manifest, PartitionSpec spec) {
    return manifest.addedFilesCount() != null
        && manifest.existingFilesCount() != null
        && spec.fields().stream()
            .allMatch(field -> spec.schema().findType(field.sourceId()) != null);
  }

  static long liveFiles(ManifestFile manifest) {
    return (long) manifest.addedFilesCount() + manifest.existingFilesCount();
  }

  private List<Span> unhealthy() {
    List<Span> small =
        byLowerBound.stream().filter(one -> one.manifest.length() < target / 2).toList();
    List<Span> wellSized =
        byLowerBound.stream()
            .filter(one -> one.manifest.length() >= target / 2 && !isOversized(one.manifest))
            .toList();
    boolean merges = small.size() > 1 || small.size() + wellSized.size() < byLowerBound.size();
    // What is merged may overlap the rest once more.
    if (depth(wellSized) + (merges ? 1 : 0) >= TOO_DEEP) {
      return byLowerBound;
    }
    Set<Span> staying = Set.copyOf(wellSized);
    return merges
        ? byLowerBound.stream().filter(one -> !staying.contains(one)).toList()
        : List.of();
  }

  private boolean isOversized(ManifestFile manifest) {
    return manifest.length() > 2 * target + OVERSHOOT && liveFiles(manifest) > 2;
  }

  /** The most that overlap at one value. Neighbours that share only a bound are in order. */
  private static int depth(List<Span> spans) {
    PriorityQueue<Integer> open = new PriorityQueue<>();
    int deepest = 0;
    for (Span span : spans) {
      while (!open.isEmpty() && open.peek() <= span.lower) {
        open.remove();
      }
      open.add(span.upper);
      deepest = Math.max(deepest, open.size());
    }
    return deepest;
  }

  private List<List<ManifestFile>> cut(List<Span> chosen) {
    long least = TARGETS_IN_A_SHARE * target;
    long left = chosen.stream().mapToLong(ManifestChoice::payload).sum();
    List<List<ManifestFile>> shares = new ArrayList<>();
    long bytes = 0;
    int reach = 0;
    for (Span span : chosen) {
      if (shares.isEmpty() || (bytes >= least && left >= least && span.lower >= reach)) {
        shares.add(new ArrayList<>());
        bytes = 0;
      }
      shares.get(shares.size() - 1).add(span.manifest);
      bytes += payload(span);
      left -= payload(span);
      reach = Math.max(reach, span.upper);
    }
    return shares;
  }

  /** About what its live entries take. */
  private static long payload(Span span) {
    long live = liveFiles(span.manifest);
    long all = live + requireNonNullElse(span.manifest.deletedFilesCount(), 0);
    return Math.max(
        live * FEWEST_BYTES_AN_ENTRY,
        (span.manifest.length() - HEADER_BYTES) * live / Math.max(1, all));
  }

  /** Nulls sort first, and are left out of a range. */
  private static <T> Stream<Span> spans(List<ManifestFile> manifests, Type.PrimitiveType type) {
    Comparator<T> order = Comparators.forType(type);
    Function<ByteBuffer, T> value = bound -> Conversions.fromByteBuffer(type, bound);
    List<T> bounds =
        manifests.stream().flatMap(one -> boundsOf(one).stream()).map(value).sorted(order).toList();
    ToIntFunction<ByteBuffer> rank =
        bound -> 1 + Collections.binarySearch(bounds, value.apply(bound), order);
    return manifests.stream()
        .map(
            one -> {
              List<ByteBuffer> own = boundsOf(one);
              return own.isEmpty()
                  ? new Span(one, 0, 0)
                  : new Span(one, rank.applyAsInt(own.get(0)), rank.applyAsInt(own.get(1)));
            });
  }

  private static List<ByteBuffer> boundsOf(ManifestFile manifest) {
    List<ManifestFile.PartitionFieldSummary> fields = manifest.partitions();
    return fields == null
            || fields.isEmpty()
            || fields.get(0).lowerBound() == null
            || fields.get(0).upperBound() == null
        ? List.of()
        : List.of(fields.get(0).lowerBound(), fields.get(0).upperBound());
  }
}

package dev.screed.config;

import static java.util.Objects.requireNonNullElse;

import dev.screed.table.DataFormat;
import dev.screed.table.Distribution;
import dev.screed.table.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table's compaction settings, after settings have beaten properties and properties the defaults.
 *
 * @param minorTrigger how many fragments and equality delete files make a group worth merging
 * @param deletedRatio the share of a file's rows that must be deleted for a major rewrite
 * @param distribution what the table's property asks for
 */
public record CompactionPolicy(
    SizeRules sizes,
    int minorTrigger,
    double deletedRatio,
    boolean rewriteAll,
    boolean rewriteAllAvro,
    @Nullable Distribution distribution) {
  public static final String TARGET_SIZE = "self-optimizing.target-size";
  public static final String FRAGMENT_RATIO = "self-optimizing.fragment-ratio";
  public static final String UNDERSIZED_RATIO = "self-optimizing.min-target-size-ratio";
  public static final String MINOR_TRIGGER = "self-optimizing.minor.trigger.file-count";
  public static final String DELETED_RATIO = "self-optimizing.major.trigger.duplicate-ratio";
  private static final String ALL_AVRO = "self-optimizing.rewrite-all-avro";
  private static final String DISTRIBUTION = "compaction.bucket-distribution-strategy";

  /** The properties that {@link #of} reads. */
  public static final List<String> KEYS =
      List.of(
          DISTRIBUTION,
          FRAGMENT_RATIO,
          DELETED_RATIO,
          UNDERSIZED_RATIO,
          MINOR_TRIGGER,
          ALL_AVRO,
          TARGET_SIZE);

  /** Reads the properties that all table kinds share. {@code formatTarget} is the format's own. */
  public static CompactionPolicy of(
      Settings settings, Map<String, String> properties, long formatTarget) {
    long target =
        read(properties, TARGET_SIZE, "a size such as 128MB", CompactionPolicy::size)
            .orElse(formatTarget);
    boolean allAvro =
        read(properties, ALL_AVRO, "true or false", CompactionPolicy::bool).orElse(false);
    int minorTrigger =
        number(properties, MINOR_TRIGGER, 1, Integer.MAX_VALUE).orElse(12.0).intValue();
    String distributions = "linear, size-aware-batch or cost-aware";
    return new CompactionPolicy(
        SizeRules.of(
            requireNonNullElse(settings.targetFileSize(), target),
            number(properties, FRAGMENT_RATIO, 1, Integer.MAX_VALUE).orElse(8.0),
            number(properties, UNDERSIZED_RATIO, 0, 1).orElse(0.75)),
        settings.minorDue() ? Math.min(2, minorTrigger) : minorTrigger,
        number(properties, DELETED_RATIO, 0, 1).orElse(0.1),
        settings.rewriteAll(),
        requireNonNullElse(settings.rewriteAllAvro(), allAvro),
        read(properties, DISTRIBUTION, distributions, text -> Labels.find(Distribution.class, text))
            .orElse(null));
  }

  /** The warning that is due when Avro is to be converted but the output would be Avro again. */
  public List<String> warningsFor(DataFormat output) {
    return rewriteAllAvro && output == DataFormat.AVRO
        ? List.of(
            "rewriteAllAvro is ignored, because the output format would be Avro too. Add"
                + " withOutputFormat(parquet) or withOutputFormat(orc) to convert.")
        : List.of();
  }

  private static Optional<Double> number(
      Map<String, String> properties, String key, int least, int most) {
    String expected = most == 1 ? "a number from 0 to 1" : "a number of at least " + least;
    return read(
        properties, key, expected, text -> decimal(text).filter(n -> n >= least && n <= most));
  }

  private static Optional<Double> decimal(String text) {
    String word = text.strip();
    return word.matches("\\d*\\.?\\d+") ? Optional.of(Double.valueOf(word)) : Optional.empty();
  }

  private static Optional<Long> size(String text) {
    return ByteSizes.parse(text).stream().boxed().findFirst();
  }

  public static Optional<Boolean> bool(String text) {
    String word = text.strip();
    return word.matches("(?i)true|false") ? Optional.of(Boolean.valueOf(word)) : Optional.empty();
  }

  private static <T> Optional<T> read(
      Map<String, String> properties,
      String key,
      String expected,
      Function<String, Optional<T>> parser) {
    return Optional.ofNullable(properties.get(key))
        .map(text -> parser.apply(text).orElseThrow(() -> badValue(key, text, expected)));
  }

  public static Refusal badValue(String key, String text, String expected) {
    return new Refusal(
        "The table property %s is '%s', and must be %s. Correct it, or override it with withTableOptions()."
            .formatted(key, text, expected));
  }
}

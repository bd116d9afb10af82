package dev.screed.spi;

import static java.util.Objects.requireNonNull;

import dev.screed.config.CompactionPolicy;
import dev.screed.config.Labels;
import dev.screed.config.NearestName;
import dev.screed.config.RequestedOrder;
import dev.screed.config.Round;
import dev.screed.config.Settings;
import dev.screed.table.Labelled;
import dev.screed.table.Mode;
import dev.screed.table.Refusal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a table's {@code screed.*} properties make of a run's settings. A setting that the run was
 * given wins. None of them asks for a task that deletes.
 *
 * @param mode the one to use, in this round
 * @param minorEvery Amoro's minor interval in milliseconds, or 0 if it has no bearing
 * @param fullEvery the same for its full interval
 */
public record TableWishes(
    Mode mode,
    RequestedOrder ordering,
    int priority,
    List<String> tasksLeftOut,
    boolean minorDue,
    long minorEvery,
    long fullEvery) {
  private static final String PREFIX = "screed.";
  private static final String ENABLED = "screed.enabled";
  private static final String MODE = "screed.mode";
  private static final String SORT_BY = "screed.sort-by";
  private static final String Z_ORDER_BY = "screed.z-order-by";
  private static final String PRIORITY = "screed.priority";
  private static final String LEFT_OUT = "screed.maintain.skip";
  private static final String MINOR_INTERVAL = "self-optimizing.minor.trigger.interval";
  private static final String FULL_INTERVAL = "self-optimizing.full.trigger.interval";
  private static final List<String> KEYS =
      List.of(ENABLED, MODE, SORT_BY, Z_ORDER_BY, PRIORITY, LEFT_OUT);

  /**
   * {@code ownKeys} are the other keys under the prefix that the table's kind knows.
   *
   * @throws Refusal for a key or a value that is not known, and if a pattern is to skip the table
   */
  public static TableWishes of(
      Map<String, String> properties, Settings settings, String... ownKeys) {
    if (!read(properties, ENABLED, "true or false", CompactionPolicy::bool).orElse(true)
        && settings.matchedByPattern()) {
      throw new Refusal(
          "The table has " + ENABLED + "=false.", new PassedOver(PassedOver.Why.DISABLED));
    }
    checkKeys(properties.keySet(), Stream.concat(KEYS.stream(), Stream.of(ownKeys)).toList());
    Round round = settings.round();
    long now = settings.startedAt().toEpochMilli();
    long minorEvery = round == null ? 0 : interval(properties, MINOR_INTERVAL);
    long fullEvery = round == null ? 0 : interval(properties, FULL_INTERVAL);
    Mode mode = mode(properties, settings).orElse(fullEvery > 0 ? Mode.MINOR : Mode.FULL);
    boolean fullDue = round != null && fullEvery > 0 && now >= round.fullAt() + fullEvery;
    return new TableWishes(
        fullDue && mode != Mode.NONE ? Mode.FULL : mode,
        ordering(properties, settings),
        read(properties, PRIORITY, "a whole number", text -> number(text, 9).map(Long::intValue))
            .orElse(0),
        tasksLeftOut(properties),
        round != null && minorEvery > 0 && now >= round.minorAt() + minorEvery,
        minorEvery,
        fullEvery);
  }

  public Settings applyTo(Settings settings) {
    return settings.toBuilder()
        .mode(mode)
        .ordering(ordering)
        .tasksLeftOut(tasksLeftOut)
        .minorDue(minorDue)
        .build();
  }

  private static void checkKeys(Set<String> given, List<String> known) {
    for (String key : new TreeSet<>(given)) {
      if (key.strip().toLowerCase(Locale.ROOT).startsWith(PREFIX) && !known.contains(key)) {
        throw new Refusal(
            "The table property '%s' is not one of Screed's.%s Correct or remove it. Screed reads %s."
                .formatted(key, NearestName.hint(key, known), String.join(", ", known)));
      }
    }
  }

  private static Optional<Mode> mode(Map<String, String> properties, Settings settings) {
    boolean mustRewrite = settings.rewriteAll() || settings.ordering().isGiven();
    Optional<Mode> own =
        read(
            properties,
            MODE,
            "minor, major, full or none",
            text -> Labels.find(Mode.class, text.strip()));
    return Optional.ofNullable(settings.askedMode())
        .or(() -> own.filter(mode -> mode != Mode.NONE || !mustRewrite));
  }

  private static RequestedOrder ordering(Map<String, String> properties, Settings settings) {
    String sortBy = properties.get(SORT_BY);
    String zOrderBy = properties.get(Z_ORDER_BY);
    if (!settings.ordering().equals(RequestedOrder.DECLARED)
        || (sortBy == null && zOrderBy == null)) {
      return settings.ordering();
    } else if (sortBy != null && zOrderBy != null) {
      throw new Refusal("The table has both %s and %s. Remove one.".formatted(SORT_BY, Z_ORDER_BY));
    }
    try {
      return sortBy != null
          ? RequestedOrder.sortBy(items(sortBy)).askedBy(SORT_BY)
          : RequestedOrder.zOrderBy(items(requireNonNull(zOrderBy))).askedBy(Z_ORDER_BY);
    } catch (Refusal e) {
      throw new Refusal(
          "The table property %s takes what this setting takes: %s"
              .formatted(sortBy != null ? SORT_BY : Z_ORDER_BY, e.getMessage()));
    }
  }

  private static List<String> tasksLeftOut(Map<String, String> properties) {
    List<String> known =
        Stream.of(UpkeepTask.Job.values())
            .filter(UpkeepTask.Job::mayBeLeftOut)
            .map(Labelled::label)
            .toList();
    List<String> tasks = items(properties.getOrDefault(LEFT_OUT, "").toLowerCase(Locale.ROOT));
    for (String task : tasks) {
      if (!known.contains(task)) {
        throw new Refusal(
            "The table property %s names '%s', which is no task that can be left out.%s It takes %s."
                .formatted(
                    LEFT_OUT, task, NearestName.hint(task, known), String.join(", ", known)));
      }
    }
    return tasks;
  }

  /** Amoro writes -1 for never. */
  private static long interval(Map<String, String> properties, String key) {
    return Math.max(
        0, read(properties, key, "a number of milliseconds", text -> number(text, 15)).orElse(0L));
  }

  private static Optional<Long> number(String text, int mostDigits) {
    return Optional.of(text.strip())
        .filter(word -> word.matches("[-+]?\\d{1," + mostDigits + "}"))
        .map(Long::valueOf);
  }

  private static List<String> items(String list) {
    return Stream.of(list.split(",", -1))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  /** These cannot be overridden for a run, so the message says only to correct them. */
  private static <T> Optional<T> read(
      Map<String, String> properties,
      String key,
      String expected,
      Function<String, Optional<T>> parser) {
    return Optional.ofNullable(properties.get(key))
        .map(
            text ->
                parser
                    .apply(text)
                    .orElseThrow(
                        () ->
                            new Refusal(
                                "The table property %s is '%s', and must be %s. Correct it."
                                    .formatted(key, text, expected))));
  }
}

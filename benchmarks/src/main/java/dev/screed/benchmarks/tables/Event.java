package dev.screed.benchmarks.tables;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A row of the benchmark tables: twelve mixed columns, as a click stream has them. */
public record Event(
    long id,
    long userId,
    LocalDate day,
    Instant time,
    String type,
    String country,
    String url,
    String session,
    @Nullable BigDecimal price,
    int quantity,
    @Nullable Double score,
    boolean mobile) {
  public static final LocalDate FIRST_DAY = LocalDate.of(2026, 1, 1);

  private static final int USERS = 5_000_000;
  private static final List<String> TYPES =
      List.of("view", "click", "scroll", "search", "add_to_cart", "checkout", "purchase", "share");
  private static final List<String> COUNTRIES =
      Stream.of(Locale.getISOCountries()).limit(60).toList();

  /** The rows of a file, always the same. {@code inBucket} says which users belong in it. */
  static Stream<Event> of(FileShape file, LongPredicate inBucket) {
    SplittableRandom random = new SplittableRandom(file.firstId());
    LocalDate day = FIRST_DAY.plusDays(file.day());
    long start =
        day.atStartOfDay().toEpochSecond(ZoneOffset.UTC) * 1_000_000
            + random.nextLong(80_000_000_000L);
    return LongStream.range(0, file.rows())
        .mapToObj(
            row -> {
              long user = random.nextInt(USERS);
              while (!inBucket.test(user)) {
                user = random.nextInt(USERS);
              }
              return new Event(
                  file.firstId() + row,
                  user,
                  day,
                  Instant.EPOCH.plus(
                      start + row * 20_000 + random.nextInt(20_000), ChronoUnit.MICROS),
                  TYPES.get(skewed(random, TYPES.size())),
                  COUNTRIES.get(skewed(random, COUNTRIES.size())),
                  "https://shop.example/items/"
                      + random.nextInt(2_000_000)
                      + "?ref="
                      + random.nextInt(50),
                  HexFormat.of().toHexDigits(random.nextLong()),
                  random.nextInt(10) < 3 ? null : BigDecimal.valueOf(random.nextInt(500_000), 2),
                  1 + skewed(random, 20),
                  random.nextInt(10) == 0 ? null : random.nextDouble(),
                  random.nextInt(3) > 0);
            });
  }

  /** The same row without its bulky columns. */
  public Event narrow() {
    return new Event(id, userId, day, time, type, country, "", "", price, quantity, null, mobile);
  }

  /** Another version of the same row, with other figures, which dates from so much later. */
  Event revised(Duration later) {
    Double newScore = score == null ? null : 1 - score;
    return new Event(
        id,
        userId,
        day,
        time.plus(later),
        type,
        country,
        url,
        session,
        price,
        quantity + 1,
        newScore,
        !mobile);
  }

  Event inSession(String other) {
    return new Event(
        id, userId, day, time, type, country, url, other, price, quantity, score, mobile);
  }

  private static int skewed(SplittableRandom random, int bound) {
    return (int) (bound * random.nextDouble() * random.nextDouble());
  }
}

package dev.screed.pipeline;

import static java.util.Objects.requireNonNull;

import dev.screed.table.Labelled;
import dev.screed.table.Refusal;
import dev.screed.table.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The command line, split into Screed's flags and Beam's, with typed access to the former. */
final class Arguments {
  private static final Pattern TIME =
      Pattern.compile("(\\d{1,9})\\s*(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?)");
  private static final Map<Character, Duration> TIME_UNITS =
      Map.of(
          's',
          Duration.ofSeconds(1),
          'm',
          Duration.ofMinutes(1),
          'h',
          Duration.ofHours(1),
          'd',
          Duration.ofDays(1));

  private final Map<Flag, List<String>> values = new EnumMap<>(Flag.class);
  private final List<String> forBeam = new ArrayList<>();

  Arguments(List<String> args) {
    for (int i = 0; i < args.size(); i++) {
      String argument = args.get(i);
      if (!argument.startsWith("--")) {
        throw new Refusal(
            "'%s' is not a flag. Name a table as --table=PATH; --help lists the flags."
                .formatted(argument));
      }
      Optional<Flag> flag = Flag.in(argument);
      boolean valueFollows =
          !argument.contains("=") && i + 1 < args.size() && !args.get(i + 1).startsWith("--");
      String whole = valueFollows ? argument + "=" + args.get(++i) : argument;
      if (flag.isEmpty()) {
        forBeam.add(whole);
        continue;
      }
      String value = whole.contains("=") ? whole.substring(whole.indexOf('=') + 1) : "";
      if (flag.get().needsValue() && value.isBlank()) {
        throw new Refusal("%s needs a value, as in %s.".formatted(flag.get(), flag.get().usage()));
      }
      values.computeIfAbsent(flag.get(), key -> new ArrayList<>()).add(value);
    }
  }

  List<String> forBeam() {
    return forBeam;
  }

  /** A list is comma-separated, or the flag is repeated. */
  List<String> list(Flag flag) {
    return values.getOrDefault(flag, List.of()).stream()
        .flatMap(value -> Stream.of(value.split(",", -1)))
        .filter(item -> !item.isBlank())
        .toList();
  }

  Optional<String> text(Flag flag) {
    List<String> given = values.getOrDefault(flag, List.of()).stream().distinct().toList();
    if (given.size() > 1) {
      throw new Refusal(
          "%s is given twice, as '%s' and '%s'. Keep one."
              .formatted(flag, given.get(0), given.get(1)));
    }
    return given.stream().findFirst();
  }

  Optional<Boolean> truth(Flag flag) {
    return parsed(
        flag,
        "true or false",
        text ->
            text.matches("(?i)|true|false")
                ? Optional.of(!text.equalsIgnoreCase("false"))
                : Optional.empty());
  }

  boolean isOn(Flag flag) {
    return truth(flag).orElse(false);
  }

  Optional<Integer> count(Flag flag) {
    return parsed(
        flag,
        "a whole number from 1 to 999999",
        text ->
            text.matches("0*[1-9]\\d{0,5}")
                ? Optional.of(Integer.valueOf(text))
                : Optional.empty());
  }

  Optional<Long> size(Flag flag) {
    return parsed(
        flag, "a size such as 512MB", text -> Sizes.parse(text).stream().boxed().findFirst());
  }

  Optional<Duration> duration(Flag flag) {
    return parsed(
        flag,
        "a time such as 90m, 2h or 7d",
        text -> {
          Matcher time = TIME.matcher(text.toLowerCase(Locale.ROOT));
          return time.matches()
              ? Optional.of(
                  requireNonNull(TIME_UNITS.get(time.group(2).charAt(0)))
                      .multipliedBy(Long.parseLong(time.group(1))))
              : Optional.empty();
        });
  }

  <E extends Enum<E> & Labelled> Optional<E> choice(Flag flag, Class<E> type, List<E> allowed) {
    String expected =
        "one of "
            + allowed.stream().map(constant -> constant.label()).collect(Collectors.joining(", "));
    return parsed(flag, expected, text -> Labelled.find(type, text).filter(allowed::contains));
  }

  /** Entries of {@code key=value}. A comma that no such entry follows is part of the value. */
  Map<String, String> pairs(Flag flag) {
    Map<String, String> pairs = new HashMap<>();
    for (String value : values.getOrDefault(flag, List.of())) {
      for (String pair : value.split(",(?=[^,=]+=)", -1)) {
        int equals = pair.indexOf('=');
        if (equals < 1) {
          throw new Refusal("%s is '%s', and must be key=value.".formatted(flag, pair));
        }
        pairs.put(pair.substring(0, equals).strip(), pair.substring(equals + 1).strip());
      }
    }
    return pairs;
  }

  <T> Optional<T> parsed(Flag flag, String expected, Function<String, Optional<T>> parser) {
    return text(flag)
        .map(
            text ->
                parser
                    .apply(text.strip())
                    .orElseThrow(
                        () ->
                            new Refusal(
                                "%s is '%s', and must be %s.".formatted(flag, text, expected))));
  }
}

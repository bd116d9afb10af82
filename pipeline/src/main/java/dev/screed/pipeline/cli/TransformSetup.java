package dev.screed.pipeline.cli;

import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns flags into the transform, and refuses those that do not go together. */
public final class TransformSetup {
  private TransformSetup() {}

  public static List<TableRef> tables(Arguments args) {
    Optional<String> catalog = args.get(Flags.CATALOG);
    Stream<String> names = args.get(Flags.TABLE).orElse(List.of()).stream();
    return catalog.isPresent()
        ? names.map(name -> TableRef.inCatalog(catalog.get(), name)).toList()
        : names.map(Locations::resolve).map(TableRef::path).toList();
  }

  /** Reads every flag at once, so that a bad one is refused before any work. */
  public static Function<Compact, Compact> settings(Arguments args) {
    if (args.get(Flags.MAX_COMMITS).isPresent() && !args.isOn(Flags.PARTIAL_PROGRESS)) {
      throw new Refusal(
          "--maxCommits limits the waves of --partialProgress. Add that flag, or leave this one"
              + " out.");
    }
    refuseSharedFile(args, Flags.REPORT, Flags.HTML_REPORT);
    refuseSharedFile(args, Flags.REPORT, Flags.METRICS);
    refuseSharedFile(args, Flags.HTML_REPORT, Flags.METRICS);
    if (args.isOn(Flags.QUIET) && args.isOn(Flags.VERBOSE)) {
      throw new Refusal("--quiet and --verbose exclude each other. Keep one.");
    }
    args.get(Flags.EVERY).ifPresent(every -> checkRepetition(args, every));
    args.get(Flags.PARTITION).ifPresent(TransformSetup::refuseMixedFields);
    return Flags.ALL.stream()
        .map(flag -> setting(args, flag))
        .reduce(Function.identity(), Function::andThen);
  }

  private static void refuseSharedFile(Arguments args, Flag<String> one, Flag<String> other) {
    Optional<String> file = args.get(one);
    if (file.isPresent() && file.equals(args.get(other))) {
      throw new Refusal(
          "%s and %s both name %s. Give each its own file.".formatted(one, other, file.get()));
    }
  }

  private static void checkRepetition(Arguments args, Duration every) {
    if (args.get(Flags.DEMO).isPresent()) {
      throw new Refusal("--demo compacts its sample once, so it cannot go with --every. Keep one.");
    }
    if (every.toSeconds() < 1) {
      throw new Refusal("--every must be at least 1s, or the catalog would get no rest.");
    }
  }

  private static <T> Function<Compact, Compact> setting(Arguments args, Flag<T> flag) {
    Optional<T> value = args.get(flag);
    return compact -> value.map(given -> flag.setter().apply(compact, given)).orElse(compact);
  }

  /** Other tools join a partition's fields with commas, which here would mean "either". */
  private static void refuseMixedFields(List<String> partitions) {
    Stream<String> firstFields =
        partitions.stream().map(text -> text.substring(0, text.indexOf('=') + 1).strip());
    if (firstFields.distinct().count() > 1) {
      throw new Refusal(
          "--partition lists whole partitions, and these start with different fields. For one partition, join its fields with a slash: --partition=%s."
              .formatted(String.join("/", partitions)));
    }
  }
}

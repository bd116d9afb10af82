package dev.screed.pipeline.cli;

import static dev.screed.pipeline.cli.Flag.fold;

import dev.screed.config.NearestName;
import dev.screed.error.Failure;
import dev.screed.pipeline.console.HumanText;
import dev.screed.table.Refusal;
import java.beans.Introspector;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.runners.PipelineRunnerRegistrar;

/** Hands the flags that are not Screed's to Beam, in Beam's spelling. */
public final class BeamFlags {
  private static final List<String> RUNNERS = List.of("direct", "flink", "spark", "dataflow");

  /** How to get each runner that some build lacks. */
  private static final Map<String, String> BUILDS =
      Map.of(
          "flink", "The default build has it.",
          "spark",
              "Add -Pspark to the Maven command, which also packages screed-spark.jar for"
                  + " spark-submit.",
          "dataflow", "`mvn -Pdataflow package` builds a template that has it.");

  /** What other tools call Screed's flags, where that is too far off to be taken for a slip. */
  private static final Map<String, String> ELSEWHERE =
      Map.of(
          "path", "--table",
          "input", "--table",
          "warehouse", "--catalog",
          "where", "--partition",
          "filter", "--partition",
          "compactstrategy", "--mode",
          "targetsize", "--targetFileSize",
          "targetfilesizebytes", "--targetFileSize",
          "codec", "--compression",
          "threads", "--shards");

  /** A property of some {@link PipelineOptions}, known by its setter. */
  private record Option(Method setter) {
    String flag() {
      return "--" + Introspector.decapitalize(setter.getName().substring("set".length()));
    }

    boolean takesMany() {
      Class<?> type = setter.getParameterTypes()[0];
      return type.isArray() || Collection.class.isAssignableFrom(type);
    }

    boolean takesNumber() {
      return List.of(int.class, Integer.class, long.class, Long.class)
          .contains(setter.getParameterTypes()[0]);
    }

    boolean belongsTo(String runner) {
      return setter.getDeclaringClass().getName().startsWith("org.apache.beam.runners." + runner);
    }
  }

  private final List<Option> options =
      PipelineOptionsFactory.getRegisteredOptions().stream()
          .flatMap(type -> Stream.of(type.getMethods()))
          .filter(method -> method.getName().startsWith("set") && method.getParameterCount() == 1)
          .map(Option::new)
          .toList();

  private BeamFlags() {}

  /** Takes each flag's values, under its name as it was typed. */
  public static PipelineOptions parse(Map<String, List<String>> flags) {
    return create(new BeamFlags().spell(flags));
  }

  private List<String> spell(Map<String, List<String>> flags) {
    boolean namesRunner = flags.keySet().stream().anyMatch(name -> fold(name).equals("runner"));
    Map<String, String> seen = new HashMap<>();
    List<String> args = new ArrayList<>();
    for (String name : flags.keySet()) {
      List<Option> named = named(name);
      if (!namesRunner) {
        refuseIfForAnotherRunner(named);
      }
      Option option = named.get(0);
      for (String value : flags.get(name)) {
        if (option.takesNumber() && !value.matches("-?\\d+")) {
          throw new Refusal(
              "%s is '%s', and must be a whole number.".formatted(option.flag(), value));
        }
        String earlier = option.takesMany() ? null : seen.put(option.flag(), value);
        if (earlier == null) {
          args.add(option.flag() + "=" + value);
        } else if (!earlier.equals(value)) {
          throw FlagValue.givenTwice(option.flag(), earlier, value);
        }
      }
    }
    return args;
  }

  /** Several runners may declare one name. */
  private List<Option> named(String typed) {
    String wanted = fold(typed);
    List<Option> named =
        options.stream().filter(option -> fold(option.flag()).equals(wanted)).toList();
    if (!named.isEmpty()) {
      return named;
    }
    List<String> beams = options.stream().map(Option::flag).distinct().toList();
    String advice =
        Optional.ofNullable(ELSEWHERE.get(wanted))
            .or(() -> negated(wanted))
            .or(() -> NearestName.among(typed, Flags.names()))
            .or(() -> NearestName.among(typed, beams))
            .map(flag -> "Did you mean " + flag + "?")
            .orElse("--help lists the flags.");
    throw new Refusal("There is no flag %s. %s".formatted(typed, advice));
  }

  private static Optional<String> negated(String name) {
    return name.startsWith("no")
        ? Flags.in("--" + name.substring("no".length()))
            .filter(flag -> flag.value().kind() == FlagValue.Kind.SWITCH)
            .map(flag -> flag + "=false")
        : Optional.empty();
  }

  /** Beam would ignore such a flag, and a job meant for a cluster would run on this machine. */
  private static void refuseIfForAnotherRunner(List<Option> named) {
    for (String runner : RUNNERS.subList(1, RUNNERS.size())) {
      if (named.stream().allMatch(option -> option.belongsTo(runner))) {
        throw new Refusal(
            "%s is for the %s runner, and no runner is named. Add --runner=%<s, or leave it out."
                .formatted(named.get(0).flag(), runner));
      }
    }
  }

  private static PipelineOptions create(List<String> args) {
    try {
      return PipelineOptionsFactory.fromArgs(args.toArray(String[]::new)).create();
    } catch (IllegalArgumentException e) {
      if (args.size() > 1) {
        // Beam's message does not always say which flag is at fault.
        args.forEach(arg -> create(List.of(arg)));
      }
      String typed = String.join(" ", args);
      if (typed.startsWith("--runner=")) {
        throw new Refusal(noSuchRunner(typed.substring("--runner=".length())), e);
      }
      String cause = HumanText.sentence(Failure.describe(e));
      throw new Refusal("Beam does not accept %s: %s".formatted(typed, cause), e);
    }
  }

  private static String noSuchRunner(String typed) {
    List<String> present = new ArrayList<>();
    for (PipelineRunnerRegistrar registrar : ServiceLoader.load(PipelineRunnerRegistrar.class)) {
      registrar.getPipelineRunners().forEach(runner -> present.add(fold(runner.getSimpleName())));
    }
    List<String> runners =
        RUNNERS.stream().filter(runner -> present.contains(runner + "runner")).toList();
    String offered = HumanText.either(runners.stream().map(name -> "--runner=" + name).toList());
    String name = typed.replaceFirst("(?i)runner$", "");
    String build = BUILDS.get(fold(name));
    String hint = build == null ? NearestName.hint(name, runners) : " " + build;
    return "There is no runner '%s' in this build, which has %s.%s".formatted(typed, offered, hint);
  }
}

package dev.screed.pipeline;

import dev.screed.table.Failure;
import dev.screed.table.Refusal;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** Hands the flags that are not Screed's to Beam. */
final class BeamFlags {
  private static final Pattern UNKNOWN = Pattern.compile("missing a property named '([^']*)'");
  private static final Pattern RUNNER = Pattern.compile("Unknown 'runner' specified '([^']*)'");
  private static final int NEAR = 3;

  private BeamFlags() {}

  static PipelineOptions parse(List<String> args) {
    try {
      return PipelineOptionsFactory.fromArgs(args.toArray(String[]::new)).create();
    } catch (IllegalArgumentException e) {
      String message = String.valueOf(e.getMessage());
      Matcher unknown = UNKNOWN.matcher(message);
      if (unknown.find()) {
        throw new Refusal(
            "There is no flag --%s. %s".formatted(unknown.group(1), advice(unknown.group(1))), e);
      }
      Matcher runner = RUNNER.matcher(message);
      throw new Refusal(
          runner.find()
              ? "There is no runner '%s'. Use --runner=DirectRunner or --runner=FlinkRunner."
                  .formatted(runner.group(1))
              : "A runner's flag is not valid: " + Failure.describe(e),
          e);
    }
  }

  private static String advice(String typed) {
    ToIntFunction<Flag> distance =
        flag ->
            org.apache.commons.text.similarity.LevenshteinDistance.getDefaultInstance()
                .apply(
                    flag.toString().toLowerCase(Locale.ROOT),
                    "--" + typed.toLowerCase(Locale.ROOT));
    return Stream.of(Flag.values())
        .filter(flag -> distance.applyAsInt(flag) <= NEAR)
        .min(Comparator.comparingInt(distance))
        .map(flag -> "Did you mean " + flag + "?")
        .orElse("--help lists the flags.");
  }
}

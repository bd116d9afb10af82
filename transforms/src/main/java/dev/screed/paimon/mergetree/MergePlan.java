package dev.screed.paimon.mergetree;

import dev.screed.model.LiveFile;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What is to be done to one primary-key bucket.
 *
 * @param bystanders the bucket's other files, in which keys are looked up and rows marked deleted
 */
public record MergePlan(List<Step> steps, List<LiveFile> bystanders) {
  /** How files get to their level. */
  public enum Action {
    REWRITE,
    /** The one file stays as it is, but its rows make a changelog, or mark older ones deleted. */
    READ,
    /** The one file is not opened. */
    MOVE
  }

  /**
   * Brings some files, which no other step's keys fall between, to a level.
   *
   * @param dropsDeletes whether nothing older can lie beneath a deleted key
   */
  public record Step(List<String> files, int level, Action action, boolean dropsDeletes) {
    public boolean rewrites() {
      return action == Action.REWRITE;
    }
  }

  public static MergePlan of(Bytes payload) {
    return RecordCodec.decode(MergePlan.class, payload);
  }

  /** The whole bucket as it was planned. */
  public List<LiveFile> with(List<LiveFile> inputs) {
    return Stream.concat(inputs.stream(), bystanders.stream()).toList();
  }

  /** By their names, the new levels of the inputs that stay as they are. */
  public Map<String, Integer> promotions() {
    return steps.stream()
        .filter(step -> !step.rewrites())
        .collect(Collectors.toMap(step -> step.files.get(0), Step::level));
  }

  /** The names of the inputs that are not opened. */
  public Set<String> unread() {
    return steps.stream()
        .filter(step -> step.action == Action.MOVE)
        .map(step -> step.files.get(0))
        .collect(Collectors.toSet());
  }

  /** Why Paimon's own rewriter must carry it out, if it must. */
  public Optional<String> whyNotByColumns(PaimonTableView view) {
    Stream<String> ofLevels =
        steps.stream()
            .filter(Step::rewrites)
            .map(Step::level)
            .distinct()
            .flatMap(
                level -> LevelOptions.ofData(view.options(), level).whyNotByColumns().stream());
    return view.whyNoFastPaths().or(ofLevels::findFirst);
  }
}

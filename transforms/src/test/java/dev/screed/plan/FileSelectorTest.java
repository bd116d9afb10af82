package dev.screed.plan;

import static dev.screed.plan.Fixtures.T;
import static dev.screed.plan.Fixtures.deletes;
import static dev.screed.plan.Fixtures.file;
import static dev.screed.plan.Fixtures.files;
import static dev.screed.plan.Fixtures.selector;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.CompactionPolicy;
import dev.screed.config.Settings;
import dev.screed.config.SizeRules;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.table.Reason;
import dev.screed.table.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FileSelectorTest {
  private static final Group GROUP = Fixtures.group(0, 0, GroupTraits.UNORDERED);

  private static List<Long> chosen(FileSelector selector, List<LiveFile> files) {
    return selector.select(GROUP, files).tasks().stream()
        .flatMap(task -> task.parts().stream())
        .map(part -> part.file().sequence())
        .distinct()
        .toList();
  }

  private static List<LiveFile> fragments(int count) {
    return files(DoubleStream.generate(() -> 0.01).limit(count).toArray());
  }

  @Test
  void minorWaitsForTwelveFragments() {
    assertThat(selector(Mode.MINOR).select(GROUP, fragments(11)))
        .isEqualTo(Selection.skip(Reason.BELOW_TRIGGER));
    assertThat(chosen(selector(Mode.MINOR), fragments(12))).hasSize(12);
  }

  @Test
  void equalityDeleteFilesCountTowardsTheMinorTrigger() {
    Function<List<LiveDelete>, List<LiveFile>> two =
        deletes ->
            List.of(
                file(0, DataFormat.PARQUET, 10, 0, deletes),
                file(1, DataFormat.PARQUET, 10, 0, deletes));

    assertThat(chosen(selector(Mode.MINOR), two.apply(deletes(9, true)))).isEmpty();
    assertThat(chosen(selector(Mode.MINOR), two.apply(deletes(10, false)))).isEmpty();
    assertThat(chosen(selector(Mode.MINOR), two.apply(deletes(10, true)))).hasSize(2);
  }

  @Test
  void majorMergesUndersizedFilesThatTotalATargetIfTwoFit() {
    assertThat(chosen(selector(Mode.MAJOR), files(0.3, 0.4, 0.5, 1))).containsExactly(0L, 1L, 2L);
    assertThat(chosen(selector(Mode.MAJOR), files(0.3, 0.4))).isEmpty();
    assertThat(chosen(selector(Mode.MAJOR), files(0.6, 0.6, 0.6))).isEmpty();
    assertThat(chosen(selector(Mode.MINOR), files(0.3, 0.4, 0.5))).isEmpty();
  }

  @Test
  void majorRewritesFilesWithManyDeletes() {
    List<LiveFile> files =
        List.of(
            file(0, DataFormat.PARQUET, T, 100, deletes(1, false)),
            file(1, DataFormat.PARQUET, T, 101, deletes(1, false)),
            file(2, DataFormat.PARQUET, T, 0, deletes(11, false)),
            file(3, DataFormat.PARQUET, T, 0, deletes(12, false)),
            file(4, DataFormat.PARQUET, T, 0, deletes(12, true)));

    assertThat(chosen(selector(Mode.MAJOR), files)).containsExactly(1L, 3L);
    assertThat(
            chosen(
                selector(Settings.builder().mode(Mode.MAJOR).deleteFileThreshold(11), Map.of()),
                files))
        .containsExactly(1L, 2L, 3L);
    assertThat(chosen(selector(Mode.FULL), files)).hasSize(5);
  }

  @Test
  void fullLeavesHealthyFilesUnlessAllAreAskedFor() {
    List<LiveFile> files = files(0.01, 0.7, 0.76, 1.8, 1.81);

    assertThat(chosen(selector(Mode.FULL), files)).containsExactly(0L, 1L, 4L);
    assertThat(chosen(selector(Settings.builder().rewriteAll(true), Map.of()), files)).hasSize(5);
  }

  @Test
  void smallFilesAreMergedOnlyIfThereWillBeFewer() {
    assertThat(selector(Mode.FULL).select(GROUP, files(0.01, 1)))
        .isEqualTo(Selection.skip(Reason.HEALTHY));
    assertThat(chosen(selector(Mode.FULL), files(0.6, 0.6))).isEmpty();
    assertThat(chosen(selector(Mode.FULL), files(0.6, 0.6, 0.6))).hasSize(3);
  }

  @Test
  void orderedGroupsMergeOnlyNeighbours() {
    Selection selection =
        selector(Mode.FULL)
            .select(
                Fixtures.group(0, 0, GroupTraits.ORDERED),
                files(0.1, 0.1, 1, 0.1, 1, 0.1, 0.1, 0.1));

    assertThat(
            selection.tasks().stream()
                .map(task -> task.parts().stream().map(part -> part.file().sequence()).toList()))
        .containsExactly(List.of(0L, 1L), List.of(5L, 6L, 7L));
  }

  @Test
  void amorosPropertiesMoveTheThresholds() {
    Function<Map<String, String>, FileSelector> minor =
        properties -> selector(Settings.builder().mode(Mode.MINOR), properties);

    assertThat(
            chosen(
                minor.apply(Map.of("self-optimizing.minor.trigger.file-count", "3")), fragments(3)))
        .hasSize(3);
    assertThat(chosen(minor.apply(Map.of("self-optimizing.fragment-ratio", "200")), fragments(12)))
        .isEmpty();
    assertThat(chosen(minor.apply(Map.of("self-optimizing.target-size", "10000")), fragments(12)))
        .isEmpty();
    assertThat(
            chosen(
                selector(
                    Settings.builder(), Map.of("self-optimizing.min-target-size-ratio", "0.25")),
                files(0.3, 0.3)))
        .isEmpty();
    assertThat(
            chosen(
                selector(
                    Settings.builder().mode(Mode.MAJOR),
                    Map.of("self-optimizing.major.trigger.duplicate-ratio", "0.01")),
                List.of(file(0, DataFormat.PARQUET, T, 11, deletes(1, false)))))
        .hasSize(1);
  }

  @Test
  void flagBeatsPropertyAndABadPropertyIsRefused() {
    CompactionPolicy policy =
        CompactionPolicy.of(
            Settings.builder().targetFileSize(7L).rewriteAllAvro(false).build(),
            Map.of("self-optimizing.target-size", "9", "self-optimizing.rewrite-all-avro", "true"),
            T);

    assertThat(policy.sizes().target()).isEqualTo(7);
    assertThat(policy.rewriteAllAvro()).isFalse();
    assertThatThrownBy(
            () -> selector(Settings.builder(), Map.of("self-optimizing.fragment-ratio", "eight")))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("self-optimizing.fragment-ratio", "'eight'", "withTableOptions()");
  }

  @Test
  void tasksCoverEveryByteOnceAndMakeNoSmallFile() {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      List<LiveFile> files =
          files(
              random
                  .doubles(1 + random.nextInt(30))
                  .map(size -> 0.001 + Math.pow(size, 4) * 6)
                  .toArray());
      List<Task> tasks =
          selector(Settings.builder().rewriteAll(true), Map.of()).select(GROUP, files).tasks();

      assertThat(FilePart.join(tasks.stream().flatMap(task -> task.parts().stream()).toList()))
          .isEqualTo(files.stream().map(FilePart::whole).toList());
      assertThat(tasks).allMatch(task -> tasks.size() == 1 || task.bytes() > 0.75 * T);
    }
  }

  /** Outputs are modelled as the writers size them, with inputs shrinking by up to ten times. */
  @ParameterizedTest
  @EnumSource(Mode.class)
  void secondRunSelectsNothing(Mode mode) {
    Random random = new Random(mode.ordinal());
    int rewritten = 0;
    for (int round = 0; round < 20_000; round++) {
      Group group =
          Fixtures.group(0, 0, random.nextBoolean() ? GroupTraits.UNORDERED : GroupTraits.ORDERED);
      FileSelector selector =
          selector(Settings.builder().mode(mode).rewriteAllAvro(random.nextBoolean()), Map.of());
      List<LiveFile> files = randomFiles(random, group.traits());
      Selection first = selector.select(group, files);
      rewritten += first.tasks().isEmpty() ? 0 : 1;

      assertThat(selector.select(group, afterRewrite(files, first, group.traits(), random)).tasks())
          .as("%s of %s", group.traits(), files)
          .isEmpty();
    }
    assertThat(rewritten).isGreaterThan(5000);
  }

  private static List<LiveFile> randomFiles(Random random, GroupTraits traits) {
    double spread = 1 + random.nextInt(6);
    return IntStream.range(0, 1 + random.nextInt(25))
        .mapToObj(
            i -> {
              boolean deleted = random.nextInt(15) == 0;
              long bytes = 1 + (long) (Math.pow(random.nextDouble(), spread) * 2 * T);
              return file(
                  100L * i,
                  random.nextInt(10) == 0 ? DataFormat.AVRO : DataFormat.PARQUET,
                  bytes,
                  deleted ? random.nextInt(300) : 0,
                  deleted
                      ? deletes(
                          1 + random.nextInt(13), traits.isDividedByTasks() && random.nextBoolean())
                      : List.of());
            })
        .toList();
  }

  private static List<LiveFile> afterRewrite(
      List<LiveFile> files, Selection selection, GroupTraits traits, Random random) {
    List<LiveFile> after = new ArrayList<>(files);
    List<Task> runs =
        traits.keepsOrder() || selection.tasks().isEmpty()
            ? selection.tasks()
            : List.of(
                new Task(
                    selection.tasks().stream().flatMap(task -> task.parts().stream()).toList()));
    for (Task run : runs) {
      run.parts().forEach(part -> after.remove(part.file()));
      long bytes =
          (long) (run.bytes() * (random.nextBoolean() ? 1 : 0.1 + 0.9 * random.nextDouble()));
      long count = SizeRules.of(T).filesFor(bytes);
      LongStream.range(0, count)
          .forEach(
              i ->
                  after.add(
                      file(
                          run.parts().get(0).file().sequence() + i,
                          DataFormat.PARQUET,
                          bytes / count,
                          0,
                          List.of())));
    }
    return after;
  }
}

package dev.screed.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.WorkBounds;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.model.LiveFile;
import dev.screed.model.SelectedGroup;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import dev.screed.serde.Bytes;
import dev.screed.table.DataFormat;
import dev.screed.table.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CommitUnitsTest {
  private static final Group GROUP =
      new Group(0, Bytes.EMPTY, "p", null, 0, GroupTraits.UNORDERED, DataFormat.PARQUET);

  @Test
  void aPartitionOfManyTinyFilesIsCutThoughItIsOneTask() {
    List<LiveFile> files = IntStream.range(0, 100_000).mapToObj(i -> file(i, 1000)).toList();

    List<SelectedGroup> units =
        CommitUnits.of(
            GROUP, new Selection(Reason.SMALL_FILES, List.of(Task.of(files))), WorkBounds.USUAL);

    assertThat(units)
        .extracting(SelectedGroup::group)
        .hasSize(10)
        .doesNotHaveDuplicates()
        .isSorted();
    assertThat(units.stream().flatMap(unit -> partsOf(unit).stream()).map(FilePart::file).toList())
        .isEqualTo(files);
  }

  @Test
  void aFileThatIsCutAmongTasksStaysInOneUnit() {
    long gigabyte = 1L << 30;
    List<Task> tasks = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      LiveFile large = file(i, 6 * gigabyte);
      LongStream.range(0, 6)
          .forEach(
              part ->
                  tasks.add(
                      new Task(
                          List.of(new FilePart(large, part * gigabyte, (part + 1) * gigabyte)))));
    }

    List<SelectedGroup> units =
        CommitUnits.of(GROUP, new Selection(Reason.OVERSIZED, tasks), WorkBounds.USUAL);

    assertThat(units)
        .hasSize(3)
        .allSatisfy(
            unit ->
                assertThat(FilePart.join(partsOf(unit)))
                    .singleElement()
                    .matches(FilePart::isWhole));
  }

  private static LiveFile file(int number, long bytes) {
    return LiveFile.plain("file-" + number, DataFormat.PARQUET, bytes, 1);
  }

  private static List<FilePart> partsOf(SelectedGroup unit) {
    return unit.selection().tasks().stream().flatMap(task -> task.parts().stream()).toList();
  }
}

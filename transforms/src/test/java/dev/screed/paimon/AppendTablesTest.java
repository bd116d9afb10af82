package dev.screed.paimon;

import org.junit.jupiter.params.provider.CsvSource;
import dev.screed.table.DataFormat;
import org.junit.jupiter.params.provider.EnumSource;
import java.util.List;
import dev.screed.table.Mode;
import org.junit.jupiter.params.ParameterizedTest;
import dev.screed.report.Report;
import dev.screed.testing.Runs;
import dev.screed.table.SizeRules;
import dev.screed.report.Status;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.Test;
import static org.assertj.core.api.Assertions.assertThat;
import java.nio.file.Path;
import dev.screed.paimon.PaimonTable.Kind;
import static dev.screed.paimon.PaimonTable.VECTORS;

/** Deletion vectors and output sizes of append tables. */
class AppendTablesTest {
  @TempDir Path folder;

  @Test
  void filesThatShareAnIndexFileCanGoToDifferentWriters() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.UNAWARE, VECTORS);
    for (int i = 0; i < 8; i++) {
      table.append("a", 500);
    }
    table.deletePositions(table.entries(), 1, 2, 3);
    List<String> before = table.rows();

    Report report = Runs.expect(Status.COMPACTED, table.compact().withShards(4).withTargetFileSize(2 * table.liveFiles().get(0).bytes()));

    assertThat(report.groups()).extracting(Report.GroupRow::shard).containsExactlyInAnyOrder(0, 1, 2, 3);
    assertThat(table.rows()).hasSize(8 * 497).isEqualTo(before);
    assertThat(table.filesWithVectors()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"UNAWARE, false", "BUCKETED, false", "UNAWARE, true"})
  void fileThatStaysKeepsItsVectorWhenItsIndexFileIsReplaced(Kind kind, boolean wide) throws Exception {
    PaimonTable table = PaimonTable.create(folder, kind, VECTORS, "deletion-vectors.bitmap64=" + wide);
    table.append("a", 10);
    table.append("a", 500);
    table.deletePositions(table.entries(), 1, 2, 3);
    String staying = table.names().get(1);

    table.screedKeepingRows(table.settings().mode(Mode.MAJOR));

    assertThat(table.rows()).hasSize(504);
    assertThat(table.filesWithVectors()).containsExactly(staying);
  }

  @ParameterizedTest
  @EnumSource(names = {"UNAWARE", "BUCKETED"})
  void fileWithEveryRowDeletedLeavesNothing(Kind kind) throws Exception {
    PaimonTable table = PaimonTable.create(folder, kind, VECTORS);
    table.append("a", 2);
    table.deletePositions(table.entries(), 0, 1);

    table.screed();

    assertThat(table.entries()).isEmpty();
    assertThat(table.filesWithVectors()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"PARQUET, PARQUET, true", "AVRO, PARQUET, true", "AVRO, PARQUET, false", "PARQUET, ORC, false"})
  void outputsAreNearTheTargetAndInOrderAndWritersGoOnAfterThem(DataFormat input, DataFormat output, boolean fastPaths) throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.BUCKETED);
    for (int i = 0; i < 11; i++) {
      table.append("a", input, 2000);
    }
    List<String> before = table.rowsAsRead();
    SizeRules sizes = SizeRules.of(200_000);

    table.screedKeepingRows(table.settings().fastPaths(fastPaths).outputFormat(output).targetFileSize(sizes.target()));

    assertThat(table.liveFiles()).hasSizeGreaterThan(2).allMatch(file -> file.bytes() > sizes.undersized() && file.bytes() <= sizes.oversized());
    table.append("a", 1);
    assertThat(table.rowsAsRead().subList(0, before.size())).isEqualTo(before);
    assertThat(table.entries().get(table.entries().size() - 1).file().minSequenceNumber()).isEqualTo(22_000);
  }
}

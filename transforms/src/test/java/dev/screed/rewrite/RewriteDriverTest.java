package dev.screed.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.model.Group;
import dev.screed.model.KeyShare;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.model.Task;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.report.Report;
import dev.screed.serde.Bytes;
import dev.screed.spi.LeftoverOutputs;
import dev.screed.spi.ProgressMeter;
import dev.screed.spi.TableSession;
import dev.screed.spi.WriterContext;
import dev.screed.table.Reason;
import dev.screed.table.RewritePath;
import dev.screed.testing.Runs;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.schema.SchemaChange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RewriteDriverTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "UNAWARE, file-index.bloom-filter.columns=note, the table has file indexes",
    "ROW_TRACKING, file.format=orc, the output format is orc",
    "FIXED_KEY, lookup.remote-file.enabled=true, the table sets lookup.remote-file.enabled"
  })
  void fastPathThatDeclinesTheTableSaysWhyInTheReport(Kind kind, String option, String reason)
      throws Exception {
    PaimonTable table = twoFiles(kind, option);

    Report report = Runs.run(Compact.tables(table.ref()));

    assertThat(report.groups())
        .isNotEmpty()
        .allSatisfy(
            row -> {
              assertThat(row.rewritePath()).isEqualTo(RewritePath.ROWS);
              assertThat(row.declined()).containsExactly(reason);
            });
  }

  @Test
  void fileThatIsDeclinedLeavesTheOthersOnTheFastPath() throws Exception {
    PaimonTable table = twoFiles(Kind.UNAWARE, "file.format=orc");
    table.alter(SchemaChange.setOption("file.format", "parquet"));
    table.append("a", 5);

    RewriteResult done = table.screedKeepingRows(table.settings()).get(0).pieces().get(0);

    assertThat(done.paths())
        .containsExactlyInAnyOrder(RewritePath.ROWS, RewritePath.ROWS, RewritePath.SPLICE);
    assertThat(done.declined()).containsExactly("a file is ORC");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nothingIsDeclinedWhereFastPathsAreTakenOrTurnedOff(boolean fastPaths) throws Exception {
    PaimonTable table = twoFiles(Kind.UNAWARE, "file.format=parquet");

    RewriteResult done =
        table.screedKeepingRows(table.settings().fastPaths(fastPaths)).get(0).pieces().get(0);

    assertThat(done.paths()).containsOnly(fastPaths ? RewritePath.SPLICE : RewritePath.ROWS);
    assertThat(done.declined()).isEmpty();
    assertThat(done.created()).containsExactly(done.files().get(0).location());
  }

  @Test
  void taskWithRangeOfKeysIsNotRewrittenWhole() throws Exception {
    PaimonTable table = twoFiles(Kind.UNAWARE, "file.format=parquet");
    Steps steps = table.plan(table.settings());
    Group group = steps.selected().keySet().iterator().next();
    KeyShare some = new KeyShare(1, 2, 2);
    Task task = new Task(steps.selected().get(group).tasks().get(0).parts(), some, Bytes.EMPTY);
    Piece piece = new Piece(group, Reason.REWRITE_ALL, 0, 1, 0, 0, List.of(task));

    try (TableSession session = steps.connect()) {
      assertThatThrownBy(() -> session.rewrite(piece, WriterContext.DETACHED))
          .hasMessageContaining("range of keys");
    }
  }

  @Test
  void failedWorkRemovesWhatItCanAndNamesTheRest() {
    List<String> deleted = new ArrayList<>();
    OutputTracker created =
        new OutputTracker(
            location -> {
              if (location.equals("stuck")) {
                throw new IllegalStateException("The store is down.");
              }
              deleted.add(location);
            });

    assertThatThrownBy(
            () ->
                created.keptOnlyIf(
                    ProgressMeter.NONE,
                    () -> {
                      List.of("first", "stuck", "last").forEach(created::add);
                      throw new IOException("The disk is full.");
                    }))
        .hasMessage("The disk is full.")
        .satisfies(
            e ->
                assertThat(LeftoverOutputs.of(e))
                    .flatMap(RewriteResult::created)
                    .containsExactly("stuck"));
    assertThat(deleted).containsExactly("first", "last");
  }

  private PaimonTable twoFiles(Kind kind, String option) throws Exception {
    PaimonTable table = PaimonTable.create(folder, kind, option);
    table.append("a", 5);
    table.append("a", 5);
    return table;
  }
}

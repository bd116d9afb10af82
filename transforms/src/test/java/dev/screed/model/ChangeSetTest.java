package dev.screed.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.serde.Bytes;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangeSetTest {
  @ParameterizedTest
  @CsvSource({
    "false, 10, 2, 8,",
    "false, 9, 0, 9, records 10 rows",
    "false, 10, 2, 7, 7 were written",
    "false, 10, 0, 11, 11 were written",
    "true, 10, 6, 4,",
    "true, 10, 0, 4, 4 were written",
    "true, 10, 0, 11, 11 were written"
  })
  void rowCountsMustBalance(
      boolean keyed, long read, long deleted, long written, String complaint) {
    GroupTraits traits = keyed ? GroupTraits.SORTED_RUNS : GroupTraits.UNORDERED;
    ChangeSet group =
        new ChangeSet(
            new Group(0, Bytes.EMPTY, "", null, 0, traits, DataFormat.PARQUET),
            List.of(
                new LiveFile(
                    "in",
                    DataFormat.PARQUET,
                    1,
                    10,
                    0,
                    1,
                    0,
                    RewritePath.ROWS,
                    List.of(),
                    List.of(),
                    Bytes.EMPTY)),
            List.of(),
            List.of(
                RewriteResult.of(
                        read,
                        deleted,
                        List.of(new NewFile("out", DataFormat.PARQUET, 1, written, Bytes.EMPTY)))
                    .withRange(
                        new KeyRange(
                            Bytes.EMPTY, Bytes.EMPTY, List.of(new KeyRange.Span(0, 10))))));

    if (complaint == null) {
      assertThat(group.rowMismatch()).isEmpty();
    } else {
      assertThat(group.rowMismatch().orElseThrow()).contains(complaint);
    }
  }
}

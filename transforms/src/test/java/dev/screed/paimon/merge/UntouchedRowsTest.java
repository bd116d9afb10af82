package dev.screed.paimon.merge;

import static dev.screed.paimon.PaimonTable.deletion;
import static dev.screed.paimon.PaimonTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.columnar.parquet.StoredPage;
import dev.screed.columnar.parquet.read.InputChunk;
import dev.screed.columnar.parquet.read.ParquetFooter;
import dev.screed.columnar.schema.StoredSchemas;
import dev.screed.io.ReadBuffer;
import dev.screed.io.SeekableSource;
import dev.screed.model.ChangeSet;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.serde.Bytes;
import dev.screed.table.Mode;
import dev.screed.table.RewritePath;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A merge pays for what changed: it promotes whole files, and copies whole pages. */
class UntouchedRowsTest {
  private static final int PAGE_ROWS = 1000;

  @TempDir Path folder;

  /** Twenty pages at the top level, in a zstd level that no merge of the table would give them. */
  private PaimonTable compacted(String... options) throws Exception {
    List<String> all = new ArrayList<>(List.of(options));
    all.add("parquet.page.row.count.limit=" + PAGE_ROWS);
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, all.toArray(String[]::new));
    PaimonTable.write(
        table.load("file.compression.zstd-level=-3"), table.newRows("a", 20 * PAGE_ROWS));
    table.compactWithPaimon(Mode.FULL);
    return table;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "merge-engine=deduplicate",
        "merge-engine=aggregation",
        "changelog-producer=full-compaction",
        "changelog-producer=lookup",
        PaimonTable.VECTORS
      })
  void pagesThatNoNewKeyFallsInAreCopied(String option) throws Exception {
    PaimonTable table = compacted(option);
    List<Bytes> old = pagesOfNotes(table);
    table.write(
        row("a", 7500L, 1L, "changed"),
        row("a", 19_999L, 1L, "changed"),
        row("a", 30_000L, 1L, "new"));

    table.screedKeepingRows(table.settings());

    List<Integer> encodedAgain =
        IntStream.range(0, old.size()).boxed().collect(Collectors.toList());
    List<Bytes> now = pagesOfNotes(table);
    encodedAgain.removeIf(page -> now.contains(old.get(page)));
    assertThat(old).hasSize(20);
    assertThat(encodedAgain).containsExactly(7, 19);
  }

  @Test
  void pageWithRowThatAVectorDeletesIsNotCopied() throws Exception {
    PaimonTable table = compacted(PaimonTable.VECTORS);
    List<Bytes> old = pagesOfNotes(table);
    table.write(deletion("a", 12_345L, null, null));
    table.compactWithPaimon(Mode.MINOR);

    table.screedKeepingRows(table.settings());

    assertThat(table.rows()).hasSize(19_999);
    assertThat(pagesOfNotes(table)).doesNotContain(old.get(12)).contains(old.get(11), old.get(13));
  }

  @Test
  void rewriteAllMakesEveryPageAnew() throws Exception {
    PaimonTable table = compacted();
    List<Bytes> old = pagesOfNotes(table);

    table.screedKeepingRows(table.settings().rewriteAll(true));

    assertThat(pagesOfNotes(table)).hasSize(20).doesNotContainAnyElementsOf(old);
  }

  @Test
  void largeFilesThatNoNewKeyFallsInAreNotOpened() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, "target-file-size=32kb");
    for (int commit = 0; commit < 3; commit++) {
      PaimonTable.write(table.load("target-file-size=1mb"), table.newRows("a", 1000));
    }
    List<String> large = table.names();
    table.write(row("a", 1500L, 1L, "changed"));

    List<ChangeSet> groups = table.screedKeepingRows(table.settings());

    assertThat(Steps.paths(groups))
        .containsExactly(
            RewritePath.PROMOTE,
            RewritePath.DEDUPLICATE,
            RewritePath.PROMOTE,
            RewritePath.DEDUPLICATE);
    assertThat(table.names()).contains(large.get(0), large.get(2)).doesNotContain(large.get(1));
  }

  /** As they are stored. It is the last column. */
  private static List<Bytes> pagesOfNotes(PaimonTable table) throws IOException {
    assertThat(table.liveFiles()).hasSize(1);
    byte[] file = Files.readAllBytes(table.liveFiles().get(0).path());
    ReadBuffer buffer = new ReadBuffer();
    buffer.attach(SeekableSource.of("", file));
    FileMetaData footer = ParquetFooter.readMetadata(buffer);
    List<ColumnDescriptor> columns = StoredSchemas.parseParquet(footer).getColumns();
    List<Bytes> pages = new ArrayList<>();
    for (RowGroup group : footer.row_groups) {
      ColumnChunk chunk = group.columns.get(columns.size() - 1);
      int start = (int) InputChunk.startOf(chunk.meta_data);
      for (StoredPage page :
          InputChunk.read(columns.get(columns.size() - 1), chunk, group.num_rows, file, start)
              .pages()) {
        pages.add(Bytes.wrap(page.detached().bytes()));
      }
    }
    return pages;
  }
}

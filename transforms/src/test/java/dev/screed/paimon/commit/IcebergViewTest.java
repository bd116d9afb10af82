package dev.screed.paimon.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.Settings;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.spi.CommitResult;
import dev.screed.spi.TableSession;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import dev.screed.testing.DuckDb;
import dev.screed.testing.SteppedDisk;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Iceberg's own planner finds in the metadata that Paimon keeps for it. */
class IcebergViewTest {
  private static final String IN_TABLE = "metadata.iceberg.storage=table-location";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "UNAWARE, '', table-location, db.db/t/metadata",
    "UNAWARE, s3://lake, hadoop-catalog, iceberg/db/t/metadata",
    "FIXED_KEY, hdfs:, table-location, db.db/t/metadata"
  })
  void viewHasEachRowOnceHoweverItsWritersSpellTheLocation(
      Kind kind, String store, String storage, String metadata) throws Exception {
    PaimonTable table = create(kind, "metadata.iceberg.storage=" + storage);
    FileStoreTable writer = spelled(store + table.folder());

    for (int rows = 10; rows <= 20; rows += 10) {
      PaimonTable.write(writer, table.newRows("a", 5));
      PaimonTable.write(writer, table.newRows("a", 5));
      table.screed(table.settings().rewriteAll(true));

      assertThat(shownFiles(metadata)).isNotEmpty().allMatch(file -> file.startsWith(store + "/"));
      assertThat(shownRows(metadata)).isEqualTo(rows);
    }
  }

  @Test
  void tableIsCompactedThroughALinkButNotAsACopy() throws Exception {
    PaimonTable table = withTwoFiles(IN_TABLE);
    Path link = Files.createSymbolicLink(folder.resolve("link"), folder.resolve("db.db"));

    new PaimonTable(link.resolve("t")).screed();
    assertThat(shownRows("db.db/t/metadata")).isEqualTo(10);

    PaimonTable moved = new PaimonTable(Files.move(table.folder(), folder.resolve("moved")));
    assertThatThrownBy(moved::screed)
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("places the table at " + table.folder());
  }

  @Test
  void viewThatIsAlreadyDoubledIsRefusedAndTheAdviceMendsIt() throws Exception {
    PaimonTable table = withTwoFiles(IN_TABLE);
    try (var commit = spelled("file:" + table.folder()).newBatchWriteBuilder().newCommit()) {
      commit.truncateTable();
    }
    table.append("a", 5);
    table.append("a", 5);
    assertThat(shownRows("db.db/t/metadata")).isEqualTo(20);

    assertThatThrownBy(table::screed)
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("no longer holds", "/metadata aside");
    Files.move(table.folder().resolve("metadata"), folder.resolve("aside"));
    table.screed();

    assertThat(shownRows("db.db/t/metadata")).isEqualTo(10);
  }

  @Test
  void viewWithTwoSpellingsIsRefused() throws Exception {
    PaimonTable table = withTwoFiles(IN_TABLE);
    PaimonTable.write(spelled("file:" + table.folder()), table.newRows("a", 5));

    assertThatThrownBy(table::screed).isInstanceOf(Refusal.class).hasMessageContaining("several");
  }

  @ParameterizedTest
  @CsvSource({
    "rest-catalog, paimon-iceberg",
    "hive-catalog, 'Give TableRef.inCatalog(FILE, db.name)'"
  })
  void catalogThatCannotBeToldIsRefused(String storage, String wayOut) throws Exception {
    PaimonTable table = create(Kind.UNAWARE, "metadata.iceberg.storage=" + storage);

    assertThatThrownBy(table::screed).isInstanceOf(Refusal.class).hasMessageContaining(wayOut);
  }

  @Test
  void branchDoesNotTakeThePlaceOfMainInTheView() throws Exception {
    PaimonTable table = withTwoFiles(IN_TABLE);
    table.load().createTag("fork");
    table.load().createBranch("audit", "fork");
    table.append("b", 5);
    List<String> before = shownFiles("db.db/t/metadata");

    assertThat(table.screed(table.settings().branch("audit"))).hasSize(1);

    assertThat(shownFiles("db.db/t/metadata")).hasSize(3).isEqualTo(before);
  }

  @Test
  void viewIsToldAgainWhenItsUpdateFails() throws Exception {
    PaimonTable table = withTwoFiles(IN_TABLE);
    AtomicBoolean failed = new AtomicBoolean();
    String location =
        SteppedDisk.watch(
            table.folder(),
            operation -> {
              if (operation.startsWith("create snap-") && !failed.getAndSet(true)) {
                throw new IOException("Input/output error");
              }
            });
    Steps steps = new Steps(TableRef.path(location), Settings.builder().noOtherWriters(true));

    CommitResult committed = steps.commit(steps.rewrite());

    assertThat(committed.warnings()).singleElement().asString().contains("Input/output error");
    assertThat(shownFiles("db.db/t/metadata")).hasSize(1);
  }

  @Test
  void expiryKeepsTheFilesOfAViewThatLagsBehind() throws Exception {
    PaimonTable table =
        withTwoFiles(IN_TABLE, "snapshot.num-retained.min=1", "snapshot.num-retained.max=1");
    try (var commit =
        table.load("metadata.iceberg.storage=disabled").newBatchWriteBuilder().newCommit()) {
      commit.truncateTable();
    }

    UpkeepResult expiry;
    try (TableSession session = table.plan(table.settings()).connect()) {
      expiry = session.upkeep(UpkeepTask.Job.EXPIRE_SNAPSHOTS).run();
    }

    assertThat(shownRows("db.db/t/metadata")).isEqualTo(10);
    assertThat(expiry.count()).isOne();
    assertThat(expiry.warnings()).singleElement().asString().contains("Snapshot 2", "Iceberg");
  }

  private PaimonTable create(Kind kind, String... options) throws Exception {
    return PaimonTable.create(folder.resolve("db.db/t"), kind, options);
  }

  private PaimonTable withTwoFiles(String... options) throws Exception {
    PaimonTable table = create(Kind.UNAWARE, options);
    table.append("a", 5);
    table.append("a", 5);
    return table;
  }

  /** Paimon's local file access ignores a path's scheme and host. */
  private static FileStoreTable spelled(String location) {
    return FileStoreTableFactory.create(
        LocalFileIO.create(), new org.apache.paimon.fs.Path(location));
  }

  private static String local(String location) {
    return new org.apache.paimon.fs.Path(location).toUri().getPath();
  }

  private List<String> shownFiles(String metadata) throws IOException {
    String version = Files.readString(folder.resolve(metadata).resolve("version-hint.text"));
    var operations =
        new StaticTableOperations(
            folder.resolve(metadata).resolve("v" + version + ".metadata.json").toString(),
            new LocalWhateverTheScheme());
    List<String> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks =
        new BaseTable(operations, "t").newScan().planFiles()) {
      tasks.forEach(task -> files.add(task.file().location()));
    }
    return files.stream().sorted().toList();
  }

  private int shownRows(String metadata) throws Exception {
    List<String> files =
        shownFiles(metadata).stream().map(file -> "'" + local(file) + "'").toList();
    try (DuckDb duck = new DuckDb()) {
      return duck.query("select id from read_parquet(" + files + ")").size();
    }
  }

  private static final class LocalWhateverTheScheme implements org.apache.iceberg.io.FileIO {
    private static final long serialVersionUID = 1L;

    @Override
    public org.apache.iceberg.io.InputFile newInputFile(String location) {
      return org.apache.iceberg.Files.localInput(local(location));
    }

    @Override
    public org.apache.iceberg.io.OutputFile newOutputFile(String location) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void deleteFile(String location) {
      throw new UnsupportedOperationException();
    }
  }
}

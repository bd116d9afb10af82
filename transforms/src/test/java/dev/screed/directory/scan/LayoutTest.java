package dev.screed.directory.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.GroupFilter;
import dev.screed.config.PartitionPattern;
import dev.screed.config.RequestedOrder;
import dev.screed.config.Settings;
import dev.screed.contract.TableFixture;
import dev.screed.directory.FooterEdits;
import dev.screed.directory.ParquetReading;
import dev.screed.directory.Reading;
import dev.screed.directory.TestDirectory;
import dev.screed.directory.Writing;
import dev.screed.engine.InlineRun;
import dev.screed.model.ChangeSet;
import dev.screed.model.Group;
import dev.screed.model.GroupTraits;
import dev.screed.model.LiveFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.model.Selection;
import dev.screed.model.Task;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.spi.ListingNotes;
import dev.screed.spi.WriterContext;
import dev.screed.table.DataFormat;
import dev.screed.table.Reason;
import dev.screed.table.RewritePath;
import dev.screed.table.TableRef;
import dev.screed.testing.DuckDb;
import dev.screed.testing.Folders;
import dev.screed.testing.Runs;
import dev.screed.testing.SteppedDisk;
import dev.screed.testing.Steps;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Which files are data, which belong together, and what the outputs are called. */
class LayoutTest {
  @TempDir Path folder;
  private TestDirectory table;

  @BeforeEach
  void createTable() {
    table = new TestDirectory(folder.resolve("in"));
  }

  private List<ChangeSet> compact(Settings.Builder settings) throws IOException {
    List<String> before = table.rows();
    List<ChangeSet> groups = Steps.compact(table.ref(), settings);
    assertThat(table.rows()).isEqualTo(before);
    assertThat(Steps.compact(table.ref(), settings)).as("a second run").isEmpty();
    return groups;
  }

  private List<String> partitions(GroupFilter filter) throws IOException {
    return new Steps(table.ref(), table.settings().filter(filter))
        .files().keySet().stream().map(group -> group.partition() + "#" + group.bucket()).toList();
  }

  private static GroupFilter only(String partition) {
    return new GroupFilter(List.of(PartitionPattern.parse(partition)), List.of(), null);
  }

  @Test
  void folderNamesAreReusedByteForByte() throws IOException {
    for (String name :
        List.of(
            "k=a b",
            "k=a%2Fb",
            "k=a+b",
            "k=100%",
            "k=x:y",
            "12:30",
            "k=żółć 水",
            "k=",
            "k=__HIVE_DEFAULT_PARTITION__",
            "k=[*]?#{a,b}",
            "2026/01/01",
            "2026",
            ".")) {
      table.write(name + "/one", name + "/at 12:30%20.parquet");
    }
    TestDirectory copy = new TestDirectory(folder.resolve("out"));

    Steps.compact(table.ref(), Settings.builder().output(copy.root().toString()));
    compact(table.settings());

    assertThat(copy.rows()).hasSize(260).isEqualTo(table.rows());
    assertThat(table.names()).hasSize(13);
    assertThat(copy.names()).hasSize(13);
  }

  @Test
  void filesThatAreNotDataStayAndAreCounted() throws IOException {
    table.write(
        "data.csv",
        "no-extension",
        "_hidden",
        ".hidden",
        "_temporary/0/part",
        "+tmp/t+0+1+2.parquet",
        "a.parquet.tmp",
        "b.parquet._COPYING_",
        "part-0-1.inprogress.9f");
    table.write("none.parquet", DataFormat.PARQUET, 0);
    Map<String, String> others =
        Map.of(
            "README",
            "Read me",
            "fruit.csv",
            "ORCHARD,TREES\n1,2",
            "text.parquet",
            "PARENT,CHILD\n",
            "x.md5",
            "\0\1\2",
            "empty.parquet",
            "");
    for (Map.Entry<String, String> other : others.entrySet()) {
      Files.writeString(table.root().resolve(other.getKey()), other.getValue());
    }
    Set<Path> gone = new HashSet<>(Folders.contents(folder).keySet());

    Report report = Runs.expect(Status.COMPACTED, table.compact());

    gone.removeAll(Folders.contents(folder).keySet());
    assertThat(gone)
        .map(file -> file.getFileName().toString())
        .containsExactlyInAnyOrder("data.csv", "no-extension", "none.parquet");
    assertThat(report.totals().rowsWritten()).isEqualTo(20);
    assertThat(report.tables().get(0).ignoredFiles())
        .isEqualTo(Map.of("stray", 4L, "empty", 1L, "in-progress", 3L));
    assertThat(report.warnings()).anyMatch(warning -> warning.contains("no rows: 1"));
  }

  @Test
  void fileThatGoesWhileItIsListedIsNotTakenForDamage() throws IOException {
    table.write("a", "b", "going");
    String watched =
        SteppedDisk.watch(
            table.root(),
            operation -> {
              if (operation.equals("open going")) {
                Files.delete(table.root().resolve("going"));
              }
            });

    assertThat(
            Steps.compact(TableRef.path(watched), table.settings().noOtherWriters(true))
                .get(0)
                .inputs())
        .hasSize(2);
  }

  @Test
  void fileThatItsWriterHoldsOpenIsInProgress() throws IOException {
    table.write("a", "b", "leased");

    Steps.compact(
        TableRef.path(SteppedDisk.watch(table.root(), operation -> {})),
        table.settings().noOtherWriters(true));

    assertThat(table.names()).hasSize(2).contains("leased");
  }

  @Test
  void avroThatAWriterMayHaveOpenIsLeftUntilItHasBeenIdle() throws IOException {
    table.avro("a", "null", 1);
    table.avro("b", "null", 1);
    Schema schema = SchemaBuilder.record("Row").fields().requiredLong("id").endRecord();
    try (DataFileWriter<Object> open = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      open.create(schema, table.root().resolve("open").toFile());
      open.append(new GenericRecordBuilder(schema).set("id", 7L).build());
      open.flush();

      assertThat(InlineRun.of(table.compact()).status()).isEqualTo(Status.COMPACTED);

      open.append(new GenericRecordBuilder(schema).set("id", 8L).build());
    }

    assertThat(table.rows()).hasSize(4);
    ListingNotes listing =
        new Steps(table.ref(), Settings.builder().inPlace(true))
            .connect()
            .expand(Long.MAX_VALUE, (group, file) -> {})
            .notes();
    assertThat(listing.ignoredFiles()).isEqualTo(Map.of("recently-written-avro", 1L));
    assertThat(listing.warnings())
        .anyMatch(text -> text.matches(".*/open, .*withPartitionIdleTime.*"));
    InlineRun.of(table.compact().withPartitionIdleTime(Duration.ZERO));
    assertThat(table.names()).hasSize(1);
  }

  @Test
  void bucketsAreKeptApartUnderNamesThatTheirEnginesRead() throws IOException {
    String spark =
        "spark/part-0000%d-0b7c3a52-59a1-4c5e-9d0e-3f2a1b4c5d6e_0000%d.c000.snappy.parquet";
    table.write(
        spark.formatted(0, 3), spark.formatted(1, 3), spark.formatted(0, 4), spark.formatted(1, 4));
    table.write(
        "hive/000000_0", "hive/000000_0_copy_1", "hive/000003_0", "hive/000003_1", "hive/000004_0");
    table.write(
        "p=1/bucket-7/a", "p=1/bucket-7/b", "plain/20260101_1.parquet", "plain/20260102_1.parquet");

    List<ChangeSet> groups =
        compact(table.settings().ordering(RequestedOrder.sortBy(List.of("none"))));

    assertThat(groups)
        .map(group -> group.group().partition() + "#" + group.group().bucket())
        .containsExactly("hive#0", "hive#3", "p=1#7", "plain#null", "spark#3", "spark#4");
    assertThat(table.names())
        .map(name -> name.replaceAll("screed-[-0-9a-f]{36}|(?<=copy_)\\d{6}", "N"))
        .containsExactlyInAnyOrder(
            "hive/000000_0_copy_N",
            "hive/000003_0_copy_N",
            "hive/000004_0",
            "p=1/bucket-7/part-N.parquet",
            "plain/part-N.parquet",
            "spark/part-N_00003.c000.parquet",
            "spark/part-N_00004.c000.parquet");
  }

  @Test
  void bucketWhoseFilesDeclareAnOrderStaysInIt() throws Exception {
    sortedFile("000003_0", 0, 0);
    sortedFile("000003_0_copy_1", 1, 0);

    assertThat(compact(table.settings()).get(0).group().traits()).isEqualTo(GroupTraits.CLUSTERED);

    try (DuckDb duck = new DuckDb()) {
      String merged = DuckDb.scan(List.of(table.liveFiles().get(0).path().toString()));
      assertThat(duck.query("select a from " + merged))
          .containsExactly("0", "1", "2", "3", "4", "5");
    }
  }

  @Test
  void bucketWhoseOrderIsUnknownIsLeftUntilTheUserGivesOne() throws IOException {
    table.write("none/bucket-1/a", "none/bucket-1/b", "alone/000002_0");
    sortedFile("differ/000001_0", 0, 0);
    sortedFile("differ/000001_1", 1, 1);
    sortedFile("some/000001_0", 0, 0);
    table.write("some/000001_1");
    Compact copy = Compact.tables(table.ref()).withOutput(folder + "/out");

    ListingNotes listing =
        new Steps(table.ref(), table.settings())
            .connect()
            .expand(Long.MAX_VALUE, (group, file) -> {})
            .notes();

    assertThat(listing.ignoredFiles()).isEqualTo(Map.of("unknown-bucket-order", 6L));
    assertThat(listing.warnings()).anyMatch(warning -> warning.contains("withSortBy(none)"));
    assertThat(InlineRun.of(copy).errors()).singleElement().asString().contains("lacks 6 of");
    assertThat(InlineRun.of(copy.withSortBy(List.of("none"))).status()).isEqualTo(Status.COMPACTED);
    assertThat(compact(table.settings().ordering(RequestedOrder.sortBy(List.of("id"))))).hasSize(3);
  }

  /** Every second number, in two columns, of which the footer names one as sorted. */
  private void sortedFile(String name, int first, int column) throws IOException {
    FooterEdits.edit(
        Writing.parquet(
            table.root().resolve(name),
            "required int32 a; required int32 b;",
            Map.of(),
            3,
            (row, i) -> row.append("a", first + 2 * i).append("b", first + 2 * i)),
        footer ->
            footer
                .row_groups
                .get(0)
                .setSorting_columns(List.of(new SortingColumn(column, false, true))));
  }

  @Test
  void hiveNamesAreMergedOnlyOnceTheUserSaysThereAreNoBuckets() throws IOException {
    table.write("000000_0", "000001_0");

    assertThat(Runs.expect(Status.NOTHING_TO_DO, table.compact()).warnings())
        .anyMatch(warning -> warning.contains("bucketed=false"));
    compact(table.settings().tableOptions(Map.of("bucketed", "false")));

    assertThat(table.names()).hasSize(1);
  }

  @Test
  void newestFileOfEachKafkaPartitionStays() throws IOException {
    table.write(
        "d=1/orders+0+0+9.parquet",
        "d=1/orders+0+10+99.parquet",
        "d=1/orders+1+0+9.parquet",
        "d=2/orders+0+100+109.parquet",
        "d=2/orders+0+110+119.parquet",
        "d=2/orders+0+120+1000.parquet",
        "+tmp/d=2/a.parquet",
        "+tmp/d=2/b.parquet");

    compact(table.settings());

    assertThat(table.names())
        .hasSize(4)
        .contains("d=1/orders+1+0+9.parquet", "d=2/orders+0+120+1000.parquet");
    assertThat(Folders.contents(table.root().resolve("+tmp"))).hasSize(2);
  }

  @Test
  void inPlaceEachFormatStaysAndEveryAvroCodecIsRead() throws IOException {
    for (String codec : List.of("null", "deflate", "snappy", "zstandard", "bzip2", "xz")) {
      table.avro("a/" + codec, codec, 100);
      table.avro("b/" + codec, codec, 100);
    }
    for (DataFormat format :
        List.of(DataFormat.PARQUET, DataFormat.PARQUET, DataFormat.ORC, DataFormat.ORC)) {
      table.write("a/" + table.names().size(), format, 10);
    }
    List<String> before = table.rows();

    assertThat(
            Steps.paths(
                compact(table.settings().outputFormat(DataFormat.PARQUET).filter(only("b")))))
        .containsOnly(RewritePath.TRANSCODE);
    Report report = Runs.expect(Status.COMPACTED, table.compact());

    assertThat(table.rows()).isEqualTo(before);
    assertThat(table.liveFiles())
        .extracting(TableFixture.Stored::format)
        .containsExactlyInAnyOrder(
            DataFormat.AVRO, DataFormat.PARQUET, DataFormat.ORC, DataFormat.PARQUET);
    assertThat(report.warnings())
        .anyMatch(
            warning ->
                warning.contains("merged to Avro")
                    && warning.contains("withOutputFormat(parquet)"));
  }

  @Test
  void parquetKeepsItsCodecSoThatPagesAreCopied() throws IOException {
    table.write("a", "b");

    assertThat(Steps.paths(compact(table.settings()))).containsOnly(RewritePath.SPLICE);

    try (ParquetFileReader reader = ParquetReading.open(table.liveFiles().get(0).path())) {
      assertThat(reader.getRowGroups().get(0).getColumns().get(0).getCodec())
          .isEqualTo(CompressionCodecName.SNAPPY);
    }
  }

  @Test
  void filtersPickFoldersAndNeverListTheOthers() throws IOException {
    table.write(
        "dt=1/h=1/a",
        "dt=1/h=2/bucket-0/a",
        "dt=1/h=2/bucket-1/a",
        "dt=2/h=1/a",
        "dt=a%3Ab/a",
        "2026/01/a");
    Files.setLastModifiedTime(table.root().resolve("dt=2/h=1/a"), FileTime.fromMillis(1000));

    assertThat(partitions(only("dt=1")))
        .containsExactly("dt=1/h=1#null", "dt=1/h=2#0", "dt=1/h=2#1");
    assertThat(partitions(only("dt=1..2/h=1"))).containsExactly("dt=1/h=1#null", "dt=2/h=1#null");
    assertThat(partitions(only("dt=a:b"))).containsExactly("dt=a%3Ab#null");
    assertThat(partitions(only("2026/01"))).containsExactly("2026/01#null");
    assertThat(
            partitions(
                new GroupFilter(List.of(), List.of(new GroupFilter.BucketRange(1, 1)), null)))
        .containsExactly("dt=1/h=2#1");
    assertThat(partitions(new GroupFilter(List.of(), List.of(), 2000L)))
        .containsExactly("dt=2/h=1#null");

    List<String> operations = new CopyOnWriteArrayList<>();
    Steps steps =
        new Steps(
            TableRef.path(SteppedDisk.watch(table.root(), operations::add)),
            table.settings().noOtherWriters(true).filter(only("dt=9")));
    assertThat(operations)
        .contains("list in")
        .noneMatch(operation -> operation.startsWith("list dt="));
    assertThat(steps.connect().expand(Long.MAX_VALUE, (group, file) -> {}).notes().warnings())
        .singleElement()
        .asString()
        .contains("Nothing matches withPartitions()", "dt=2");
  }

  @ParameterizedTest
  @CsvSource({
    "AVRO,PARQUET,true",
    "AVRO,PARQUET,false",
    "AVRO,AVRO,true",
    "PARQUET,PARQUET,true",
    "PARQUET,PARQUET,false",
    "ORC,ORC,true"
  })
  void oversizedFileIsDividedAmongWritersThatShareOneSchema(
      DataFormat from, DataFormat to, boolean fast) throws IOException {
    table.write("large", from, 8000);
    Writing.avro(table.root().resolve("small"), "{'name':'extra','type':'int'}", "{'extra':1}");
    List<String> before = table.rows();
    Settings.Builder settings =
        table.settings().outputFormat(to).fastPaths(fast).targetFileSize(70_000L);
    Steps steps = new Steps(table.ref(), settings);
    Map.Entry<Group, Selection> group = List.copyOf(steps.selected().entrySet()).get(0);
    List<Task> tasks = group.getValue().tasks();
    List<LiveFile> inputs = new ArrayList<>();
    List<RewriteResult> pieces = new ArrayList<>();

    for (Task task : tasks) {
      Piece piece =
          new Piece(
              group.getKey(), Reason.OVERSIZED, pieces.size(), tasks.size(), 0, 0, List.of(task));
      inputs.addAll(piece.files());
      pieces.add(steps.connect().rewrite(piece, WriterContext.DETACHED));
    }
    steps.commit(List.of(new ChangeSet(group.getKey(), inputs, List.of(), pieces)));

    assertThat(tasks).hasSizeGreaterThan(2);
    assertThat(table.rows()).isEqualTo(before);
    for (TableFixture.Stored file : table.liveFiles()) {
      assertThat(Reading.type(file.path())).isEqualTo("{id:int64 text:string extra:int32}");
    }
    Steps.compact(table.ref(), settings);
    assertThat(Steps.compact(table.ref(), settings)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void outputsLandNearTheTargetSize(DataFormat format) throws IOException {
    for (int i = 0; i < 20; i++) {
      table.write("file" + i, format, 1000);
    }

    compact(table.settings().targetFileSize(160_000L));

    assertThat(table.liveFiles())
        .hasSizeGreaterThan(2)
        .allSatisfy(file -> assertThat(file.bytes()).isBetween(120_000L, 240_000L));
  }
}

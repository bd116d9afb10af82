package dev.screed.directory.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.Settings;
import dev.screed.directory.ParquetReading;
import dev.screed.directory.TestDirectory;
import dev.screed.directory.Writing;
import dev.screed.directory.scan.DirectoryGroupKey;
import dev.screed.spi.TableSession;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Key-value metadata is kept while it is true. */
class MetadataTest {
  private static final String SPARK = "org.apache.spark.sql.parquet.row.metadata";
  private static final String VERSION = "org.apache.spark.version";
  private static final String ARROW = "ARROW:schema";

  @TempDir Path folder;
  private int count;

  private void write(String column, Map<String, String> metadata) throws IOException {
    Writing.parquet(
        folder.resolve("in/file" + count++),
        "required " + column + ";",
        metadata,
        1,
        (row, i) -> {
          switch (column.split(" ", -1)[0]) {
            case "int32" -> row.add(0, -200_000);
            case "int64" -> row.add(0, 1L);
            default -> row.add(0, "x");
          }
        });
  }

  private List<Path> copy(Settings.Builder settings) throws IOException {
    Path output = Files.createTempDirectory(folder, "out");
    Steps.compact(TableRef.path(folder + "/in"), settings.output(output.toString()));
    return TestDirectory.visible(output);
  }

  /** Of each output. Both paths must agree. */
  private List<Map<String, String>> merged() throws IOException {
    List<Map<String, String>> found = new ArrayList<>();
    for (boolean fast : List.of(true, false)) {
      for (Path file : copy(Settings.builder().fastPaths(fast))) {
        found.add(ParquetReading.footer(file).getKeyValueMetaData());
      }
    }
    assertThat(found.subList(0, found.size() / 2))
        .containsExactlyInAnyOrderElementsOf(found.subList(found.size() / 2, found.size()));
    return found.subList(0, found.size() / 2);
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }

  private static String spark(boolean nullable, String... names) {
    return json(
        Stream.of(names)
            .map(
                name ->
                    "{'name':'%s','type':'long','nullable':%s,'metadata':{'comment':'c'}}"
                        .formatted(name, nullable))
            .collect(Collectors.joining(",", "{'type':'struct','fields':[", "]}")));
  }

  private static String geo(String crs, String types, String more) {
    return json(
        "{'version':'1.1.0','columns':{'g':{'encoding':'WKB','crs':'%s','geometry_types':[%s]%s}}}"
            .formatted(crs, types, more));
  }

  private static String arrow(String name, ArrowType type, Map<String, String> entries) {
    return Base64.getEncoder()
        .encodeToString(
            new Schema(List.of(Field.notNullable(name, type)), entries).serializeAsMessage());
  }

  @Test
  void sparksSchemaListsEveryMergedColumn() throws IOException {
    write("int64 a", Map.of(SPARK, spark(false, "a"), "rows", "1"));
    assertThat(merged()).containsExactly(Map.of(SPARK, spark(false, "a")));

    write("int64 b", Map.of(SPARK, spark(false, "b")));
    assertThat(merged()).containsExactly(Map.of(SPARK, spark(true, "a", "b")));

    write("int64 c", Map.of());
    String undescribed = json(",{'name':'c','type':'long','nullable':true,'metadata':{}}]}");
    assertThat(merged())
        .containsExactly(Map.of(SPARK, spark(true, "a", "b").replaceFirst("]}$", undescribed)));
  }

  @Test
  void filesOfDifferentCalendarsAreNeverMerged() throws IOException {
    Map<String, String> legacy = Map.of(VERSION, "3.5.1", "org.apache.spark.legacyDateTime", "");
    for (Map<String, String> marks :
        List.of(
            legacy,
            legacy,
            Map.of(VERSION, "2.4.8"),
            Map.of(VERSION, "3.4.0"),
            Map.of(VERSION, "3.5.1"))) {
      write("int32 d (DATE)", marks);
    }

    assertThat(merged())
        .containsExactlyInAnyOrder(legacy, Map.of(VERSION, "2.4.8"), Map.of(VERSION, "3.5.1"));
    assertThatThrownBy(() -> copy(Settings.builder().outputFormat(DataFormat.ORC)))
        .hasMessageContaining("old calendar");
  }

  @Test
  void oldSparkFileWithNoDatesDoesNotMarkTheDatesOfANewOne() throws IOException {
    write("int32 d (DATE)", Map.of(VERSION, "3.5.1"));
    write("int64 a", Map.of(VERSION, "2.4.8"));

    assertThat(merged()).containsExactly(Map.of(VERSION, "3.5.1"));
  }

  @Test
  void geoParquetLosesItsBoundsAndGainsAllGeometryTypes() throws IOException {
    write("binary g", Map.of("geo", geo("A", "'Point'", ",'bbox':[0,0,1,1]")));
    write("binary g", Map.of("geo", geo("A", "'Polygon'", ",'bbox':[5,5,6,6]")));
    assertThat(merged()).containsExactly(Map.of("geo", geo("A", "'Point','Polygon'", "")));
    assertThatThrownBy(() -> copy(Settings.builder().outputFormat(DataFormat.ORC)))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("GeoParquet");

    write("binary g", Map.of("geo", geo("B", "'Point'", "")));
    assertThatThrownBy(this::merged)
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("coordinate system", "file0", "file2");
  }

  @Test
  void arrowKeepsItsTypesWithoutPandasRowNumbers() throws IOException {
    ArrowType seconds = new ArrowType.Duration(TimeUnit.SECOND);
    for (int rows : List.of(1, 20)) {
      String pandas =
          json(
              "{'index_columns':[{'kind':'range','stop':"
                  + rows
                  + "}],'columns':[{'metadata':{'num_categories':"
                  + rows
                  + "}}]}");
      write(
          "int64 d",
          Map.of("pandas", pandas, ARROW, arrow("d", seconds, Map.of("pandas", pandas))));
    }

    String pandas = json("{'index_columns':[],'columns':[]}");
    assertThat(merged())
        .containsExactly(
            Map.of("pandas", pandas, ARROW, arrow("d", seconds, Map.of("pandas", pandas))));

    write(
        "int64 d",
        Map.of(ARROW, arrow("d", new ArrowType.Duration(TimeUnit.MILLISECOND), Map.of())));
    assertThatThrownBy(this::merged)
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("column d", "file0", "file2");
  }

  @Test
  void sparksSchemaClaimsOnlyWhatAllFilesSay() throws IOException {
    String field =
        "{'type':'struct','fields':[{'name':'s','type':'string','nullable':false,'metadata':{'comment':'c'%s}}]}";
    for (String length : List.of("char(1)", "char(9)")) {
      write(
          "binary s (STRING)",
          Map.of(SPARK, json(field.formatted(",'__CHAR_VARCHAR_TYPE_STRING':'" + length + "'"))));
    }

    assertThat(merged()).containsExactly(Map.of(SPARK, json(field.formatted(""))));
  }

  @Test
  void sparksIntervalIsNotMergedWithANumber() throws IOException {
    write("int64 a", Map.of(SPARK, spark(false, "a").replace("long", "interval day")));
    write("int64 a", Map.of(SPARK, spark(false, "a")));

    assertThatThrownBy(this::merged)
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("interval day", "file0", "file1");
  }

  @Test
  void sparksVariantsThatAreShreddedDifferentlyAreNotMerged() throws IOException {
    for (String shredded : List.of("", "optional int64 typed_value;")) {
      Writing.parquet(
          folder.resolve("in/file" + count++),
          "optional group v { required binary metadata; optional binary value; %s }"
              .formatted(shredded),
          Map.of(SPARK, spark(true, "v").replace("long", "variant")),
          1,
          (row, i) -> {});
    }

    assertThatThrownBy(this::merged).isInstanceOf(Refusal.class).hasMessageContaining("variants");
  }

  @Test
  void geoParquetWithAnotherPrimaryColumnIsRefused() throws IOException {
    for (String primary : List.of("g", "h")) {
      write(
          "binary g",
          Map.of(
              "geo",
              geo("A", "", "").replaceFirst("\\{", json("{'primary_column':'" + primary + "',"))));
    }

    assertThatThrownBy(this::merged).isInstanceOf(Refusal.class);
  }

  @Test
  void unknownEntriesAreKeptIfAllFilesAgreeAndElseNamed() throws IOException {
    for (int batch = 0; batch < 5; batch++) {
      write(
          "int64 a",
          Map.of(
              "licence",
              "MIT",
              "batch",
              "b" + batch,
              "row_count",
              "1",
              "v",
              batch < 4 ? "1" : "2"));
    }

    assertThat(merged()).containsExactly(Map.of("licence", "MIT"));
    Steps steps = new Steps(TableRef.path(folder + "/in"), Settings.builder().inPlace(true));
    assertThat(DirectoryGroupKey.of(steps.files().keySet().iterator().next()).examples())
        .hasSizeLessThan(4);
    try (TableSession session = steps.connect()) {
      assertThat(session.expand(Long.MAX_VALUE, (group, file) -> {}).notes().warnings())
          .anyMatch(warning -> warning.endsWith(": batch, row_count, v."));
    }
  }

  @Test
  void objectModelsSchemaIsKeptOnlyWhileTheColumnsAreTheSame() throws IOException {
    Map<String, String> avro = Map.of("parquet.avro.schema", "{}");
    write("int64 a", avro);
    write("int64 a", avro);
    assertThat(merged()).containsExactly(avro);

    write("int64 b", avro);
    assertThat(merged()).containsExactly(Map.of());
  }
}

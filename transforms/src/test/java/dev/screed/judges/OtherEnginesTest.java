package dev.screed.judges;

import static dev.screed.table.RewritePath.CONVERT;
import static dev.screed.table.RewritePath.DEDUPLICATE;
import static dev.screed.table.RewritePath.MERGE;
import static dev.screed.table.RewritePath.RECODE;
import static dev.screed.table.RewritePath.ROWS;
import static dev.screed.table.RewritePath.SORT;
import static dev.screed.table.RewritePath.SPLICE;
import static dev.screed.table.RewritePath.TRANSCODE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.iceberg.FileFormat.AVRO;
import static org.apache.iceberg.FileFormat.ORC;
import static org.apache.iceberg.FileFormat.PARQUET;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.screed.config.RequestedOrder;
import dev.screed.config.Settings;
import dev.screed.model.ChangeSet;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import dev.screed.table.TableRef;
import dev.screed.testing.Folders;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Writes every type on every path and table kind, and has engines that share no code with Screed
 * read and filter the files. The judges are in {@code src/test/python}.
 */
@Tag("external")
class OtherEnginesTest {
  /** What a rewrite wrote, as judge.py takes it. */
  record Outputs(String name, RewritePath path, String model, List<String> files) {}

  private static final List<Outputs> WRITTEN = new ArrayList<>();

  @TempDir static Path folder;

  @BeforeAll
  static void compactEveryWay() throws Exception {
    Judges.python(folder, "current", "write_models.py", folder.toString());
    compactIceberg();
    compactPaimon();
    compactDirectories();
    // These write no data file.
    assertThat(WRITTEN)
        .extracting(Outputs::path)
        .containsAll(EnumSet.complementOf(EnumSet.of(RewritePath.PROMOTE, RewritePath.POSITIONS)));
  }

  @ParameterizedTest
  @CsvSource({
    "current, pyarrow",
    "current, duckdb",
    "current, polars",
    "datafusion, datafusion",
    "lagging, polars",
    "lagging, datafusion"
  })
  void engineReadsEveryValueAndItsFiltersFindEveryRow(String readers, String engine)
      throws Exception {
    assertThat(judge(readers, engine, WRITTEN))
        .singleElement()
        .asString()
        .matches("\\d{2,} tables, \\d{4,} filters");
  }

  @Test
  void judgeSeesAChangedValueAndAFalseBound() throws Exception {
    Outputs right =
        compact("iceberg", "plain", RECODE, iceberg("iceberg", PARQUET), all().compression("none"));
    Path file = Path.of(right.files().get(0));
    String bytes = Files.readString(file, ISO_8859_1);
    // The last id, 2999, stands first in its page and then in the bounds.
    String last = "\u00B7\u000B\0\0\0\0\0\0";
    String lower = "\u00B7\n\0\0\0\0\0\0";
    int bounds = bytes.indexOf(last) + last.length();

    Files.writeString(
        file,
        bytes.substring(0, bounds) + bytes.substring(bounds).replace(last, lower),
        ISO_8859_1);
    assertThat(judge("current", "duckdb", List.of(right)))
        .anyMatch(line -> line.matches(".*'id'.* misses 1 rows.*"));

    Files.writeString(file, bytes.replace("s2998", "s2997"), ISO_8859_1);
    assertThat(judge("current", "duckdb", List.of(right)))
        .anyMatch(line -> line.contains("in row 2998"));
  }

  private static void compactIceberg() throws Exception {
    String model = "iceberg";
    add(model, "Parquet", SPLICE, iceberg(model, PARQUET), all());
    add(model, "another codec", RECODE, iceberg(model, PARQUET), all().compression("snappy"));
    add(model, "Avro", TRANSCODE, iceberg(model, AVRO), all());
    add(model, "ORC", CONVERT, iceberg(model, ORC), all());
    add(model, "to ORC", CONVERT, iceberg(model, PARQUET), toOrc());
    add(model, "Avro", SORT, iceberg(model, AVRO), sorted());
    add(model, "Parquet", ROWS, iceberg(model, PARQUET), all().fastPaths(false));
    add(model, "to ORC", ROWS, iceberg(model, AVRO), toOrc().fastPaths(false));
    Model rows = model(model);
    TableRef declared =
        new IcebergModelTable(newFolder(), rows, Map.of())
            .sortedById()
            .fill(PARQUET, rows.overlapping());
    add(model, "Parquet", MERGE, declared, all());

    Model newest = model("iceberg-newest");
    for (String shred : List.of("false", "true")) {
      TableRef table =
          new IcebergModelTable(newFolder(), newest, Map.of("write.parquet.shred-variants", shred))
              .fill(PARQUET, newest.inSequence());
      add("iceberg-newest", "shredded " + shred, ROWS, table, all());
    }
  }

  private static void compactPaimon() throws Exception {
    String model = "paimon";
    add(model, "Parquet", SPLICE, appended(model, "parquet"), all());
    add(model, "another codec", RECODE, appended(model, "parquet"), all().compression("snappy"));
    add(model, "Parquet", SORT, appended(model, "parquet"), sorted());
    add(model, "ORC", ROWS, appended(model, "orc"), all());
    add(model, "to ORC", ROWS, appended(model, "parquet"), toOrc());
    add("paimon-avro", "Avro", TRANSCODE, appended("paimon-avro", "avro"), all());
    add("paimon-avro", "keys", DEDUPLICATE, keyed("paimon-avro", "avro", "deduplicate"), all());
    add(model, "keys", RewritePath.FOLD, keyed(model, "parquet", "partial-update"), all());
    add(model, "keys", ROWS, keyed(model, "parquet", "deduplicate"), all().fastPaths(false));
    add("paimon-newest", "Parquet", ROWS, appended("paimon-newest", "parquet"), all());
  }

  private static void compactDirectories() throws Exception {
    copy("parquet", "as it is", SPLICE, all());
    copy("parquet", "in another codec", RECODE, all().compression("gzip"));
    copy("parquet", "sorted", SORT, sorted());
    copy("parquet", "by rows", ROWS, all().fastPaths(false));
    copy("parquet", "to ORC", ROWS, toOrc());
    copy("avro", "to Parquet", TRANSCODE, all());
    copy("avro", "by rows", ROWS, all().fastPaths(false));
    copy("orc", "to Parquet", CONVERT, all());
    copy("orc", "to ORC", ROWS, toOrc());
    spliceOrc("none");
    spliceOrc("zstd");
  }

  /** Only files of ORC's Java writer are spliced, so each of pyarrow's is first written again. */
  private static void spliceOrc(String codec) throws IOException {
    String model = "orc-without-nan";
    Path inputs = newFolder();
    for (Path file : Folders.contents(folder.resolve(model)).keySet()) {
      Path alone = newFolder();
      Files.copy(file, alone.resolve(file.getFileName()));
      Settings.Builder settings = toOrc().compression(codec).output(newFolder().toString());
      Outputs again = compact(model, codec, ROWS, TableRef.path(alone.toString()), settings);
      Files.move(Path.of(again.files().get(0)), inputs.resolve(file.getFileName()));
    }
    Settings.Builder settings = toOrc().compression(codec).output(newFolder().toString());
    Outputs spliced = compact(model, codec, SPLICE, TableRef.path(inputs.toString()), settings);
    assertThat(spliced.files()).hasSize(1);
    WRITTEN.add(spliced);
  }

  private static Settings.Builder all() {
    return Settings.builder().rewriteAll(true).outputFormat(DataFormat.PARQUET);
  }

  private static Settings.Builder toOrc() {
    return all().outputFormat(DataFormat.ORC);
  }

  private static Settings.Builder sorted() {
    return all().ordering(RequestedOrder.sortBy(List.of("id desc")));
  }

  private static TableRef iceberg(String name, FileFormat format) throws IOException {
    Model model = model(name);
    return new IcebergModelTable(newFolder(), model, Map.of()).fill(format, model.inSequence());
  }

  private static TableRef appended(String name, String format) throws Exception {
    Model model = model(name);
    return new PaimonModelTable(newFolder(), model, Map.of()).fill(format, model.inSequence());
  }

  /** Every key is written twice. */
  private static TableRef keyed(String name, String format, String engine) throws Exception {
    Model model = model(name);
    List<List<JsonNode>> files =
        Stream.concat(model.inSequence().stream(), model.overlapping().stream()).toList();
    return new PaimonModelTable(
            newFolder(), model, Map.of("primary-key", "id", "bucket", "1", "merge-engine", engine))
        .fill(format, files);
  }

  private static void add(
      String model, String what, RewritePath path, TableRef table, Settings.Builder settings)
      throws IOException {
    WRITTEN.add(compact(model, what, path, table, settings));
  }

  private static Outputs compact(
      String model, String what, RewritePath path, TableRef table, Settings.Builder settings)
      throws IOException {
    String name = "%s, %s, %s".formatted(model, what, path.label());
    List<ChangeSet> groups = Steps.compact(table, settings);
    assertThat(Steps.paths(groups)).as(name).contains(path);
    String copy = settings.build().output();
    Stream<String> files =
        copy == null
            ? groups.get(0).outputs().stream().map(file -> file.location().replace("file:", ""))
            : Folders.contents(Path.of(copy)).keySet().stream()
                .map(Path::toString)
                .filter(file -> file.matches(".*\\.(parquet|orc)"));
    return new Outputs(name, path, folder.resolve(model + ".arrow").toString(), files.toList());
  }

  private static void copy(String model, String what, RewritePath path, Settings.Builder settings)
      throws IOException {
    TableRef directory = TableRef.path(folder.resolve(model).toString());
    add(model, what, path, directory, settings.output(newFolder().toString()));
  }

  private static Model model(String name) throws IOException {
    return Model.read(folder.resolve(name + ".json"));
  }

  private static Path newFolder() throws IOException {
    return Files.createTempDirectory(folder, "table");
  }

  private static List<String> judge(String readers, String engine, List<Outputs> tables)
      throws Exception {
    Path listing = Files.createTempFile(folder, "tables", ".json");
    new ObjectMapper().writeValue(listing.toFile(), tables);
    return Judges.python(folder, readers, "judge.py", engine, listing.toString());
  }
}

package dev.screed.directory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import dev.screed.table.RewritePath;
import dev.screed.table.Settings;
import dev.screed.table.TableRef;
import dev.screed.testing.DuckDb;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files whose schemas differ, and types that one format lacks. */
class SchemasTest {
  @TempDir Path folder;
  private int count;

  private Path next() {
    return folder.resolve("in/file" + count++);
  }

  private void column(String type, String... values) throws IOException {
    Writing.avro(
        next(),
        "{'name':'c','type':%s}".formatted(type),
        Stream.of(values).map(value -> "{'c':" + value + "}").toArray(String[]::new));
  }

  private static String logical(String type, String name) {
    return "{'type':'%s','logicalType':'%s'}".formatted(type, name);
  }

  private Path copy(DataFormat format, boolean fast) throws IOException {
    Path output = Files.createTempDirectory(folder, "out");
    Steps.compact(
        TableRef.path(folder + "/in"),
        Settings.builder().output(output.toString()).outputFormat(format).fastPaths(fast));
    assertThat(TestDirectory.visible(output)).hasSize(1);
    return TestDirectory.visible(output).get(0);
  }

  /** In each format, and on both of Parquet's paths. */
  private void assertBecomes(List<DataFormat> formats, String type, String... rows)
      throws IOException {
    for (DataFormat format : formats) {
      for (boolean fast : format == DataFormat.PARQUET ? List.of(true, false) : List.of(true)) {
        Path file = copy(format, fast);
        assertThat(Reading.type(file)).as("%s", format).isEqualTo(Reading.mapped(type, format));
        assertThat(Reading.rows(List.of(file))).as("%s", format).containsExactlyInAnyOrder(rows);
      }
    }
  }

  private void assertBecomes(String type, String... rows) throws IOException {
    assertBecomes(List.of(DataFormat.values()), type, rows);
  }

  @Test
  void filesWithDifferentColumnsGetTheMergedSchema() throws IOException {
    Writing.avro(next(), "{'name':'a','type':'int'}", "{'a':1}");
    Writing.avro(next(), "{'name':'b','type':'string'}", "{'b':'x'}");

    assertBecomes("{a:int32 b:string}", "{a:1}", "{b:'x'}");
  }

  @Test
  void nestedFieldsMergeByNameWhateverTheirOrder() throws IOException {
    String list = "{'type':'array','items':{'type':'record','name':'N','fields':[%s]}}";
    column(
        list.formatted("{'name':'x','type':'int'},{'name':'y','type':'float'}"),
        "[{'x':1,'y':0.5}]");
    column(
        list.formatted("{'name':'z','type':'string','default':'none'},{'name':'x','type':'long'}"),
        "[{'z':'z','x':2}]");

    assertBecomes(
        "{c:[:{x:int64 y:float z:string}]}", "{c:[{x:1 y:0.5 z:'none'}]}", "{c:[{x:2 z:'z'}]}");
  }

  @Test
  void missingColumnsTakeAvrosDefaultsOnTheFastPathToo() throws IOException {
    Writing.avro(next(), "{'name':'a','type':'int'}", "{'a':1}");
    Writing.avro(
        next(),
        """
        {'name':'a','type':'int'},{'name':'s','type':['string','null'],'default':'x'},{'name':'i','type':'int','default':-7},
        {'name':'b','type':'boolean','default':true},{'name':'f','type':'float','default':1.5},{'name':'d','type':'double','default':2.5},
        {'name':'t','type':%s,'default':1000}\
        """
            .formatted(logical("long", "timestamp-millis")),
        "{'a':2,'s':null,'i':0,'b':false,'f':0,'d':0,'t':0}");

    assertBecomes(
        "{a:int32 s:string i:int32 b:boolean f:float d:double t:timestamp(millis,utc)}",
        "{a:1 s:'x' i:-7 b:true f:1.5 d:2.5 t:1970-01-01T00:00:01Z}",
        "{a:2 i:0 b:false f:0.0 d:0.0 t:1970-01-01T00:00:00Z}");
    assertThat(
            Steps.paths(
                Steps.compact(
                    TableRef.path(folder + "/in"), Settings.builder().output(folder + "/fast"))))
        .containsOnly(RewritePath.TRANSCODE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'int' | 16777217 | 'float' | 0.5 | double | 1.6777217E7 | 0.5
          'long' | -3 | 'double' | 0.5 | double | -3.0 | 0.5
          'float' | 0.25 | 'double' | 0.1 | double | 0.25 | 0.1
          'string' | 'a' | 'bytes' | 'b' | bytes | 'a' | 'b'
          {'type':'enum','name':'E','symbols':['A']} | 'A' | {'type':'enum','name':'E','symbols':['B']} | 'B' | string | 'A' | 'B'
          {'type':'int','logicalType':'time-millis'} | 2 | {'type':'long','logicalType':'time-micros'} | 3 | time(micros) | 2000 | 3
          {'type':'long','logicalType':'timestamp-millis'} | 1 | {'type':'long','logicalType':'timestamp-micros'} | 1 | timestamp(micros,utc) | 1970-01-01T00:00:00.001Z | 1970-01-01T00:00:00.000001Z
          {'type':'bytes','logicalType':'decimal','precision':9} | 'A' | {'type':'bytes','logicalType':'decimal','precision':4,'scale':2} | 'A' | decimal(11,2) | 65 | 0.65
          'int' | 1 | ['string','long'] | {'string':'a'} | {string:string long:int64} | {long:1} | {string:'a'}
          ['int','string'] | {'int':1} | ['boolean','int'] | {'boolean':true} | {int:int32 string:string boolean:boolean} | {int:1} | {boolean:true}
          """)
  void typesArePromoted(
      String older,
      String first,
      String newer,
      String second,
      String merged,
      String one,
      String other)
      throws IOException {
    column(older, first);
    column(newer, second);

    assertBecomes("{c:" + merged + "}", "{c:" + one + "}", "{c:" + other + "}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'int' | 1 | 'string' | 'a'
          'long' | 1 | {'type':'long','logicalType':'timestamp-millis'} | 1
          {'type':'long','logicalType':'local-timestamp-millis'} | 1 | {'type':'long','logicalType':'timestamp-millis'} | 1
          {'type':'array','items':'int'} | [] | {'type':'map','values':'int'} | {}
          """)
  void clashIsRefusedNamingTheColumnAndBothFiles(
      String older, String first, String newer, String second) throws IOException {
    column(older, first);
    column(newer, second);

    assertThatThrownBy(() -> copy(DataFormat.PARQUET, true))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("column c ", "file0", "file1");
  }

  @Test
  void namesThatDifferOnlyInCaseAreRefused() throws IOException {
    column("'int'", "1");
    Writing.avro(next(), "{'name':'C','type':'int'}", "{'C':1}");

    assertThatThrownBy(() -> copy(DataFormat.PARQUET, true))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("is spelled C");
  }

  @Test
  void longThatADoubleWouldRoundFails() throws IOException {
    column("'long'", "9007199254740993");
    column("'double'", "0.5");

    assertThatThrownBy(() -> copy(DataFormat.PARQUET, true))
        .hasMessageContainingAll("file0", "9007199254740993", "round");
  }

  @Test
  void sparksMarkOnAnOrcColumnIsKeptOrRefused() throws IOException {
    TypeDescription marked =
        TypeDescription.createLong().setAttribute("spark.sql.catalyst.type", "timestamp_ntz");
    Writing.orc(next(), TypeDescription.createStruct().addField("c", marked), 1, (batch, i) -> {});

    try (Reader reader = Reading.openOrc(copy(DataFormat.ORC, true))) {
      assertThat(reader.getSchema().findSubtype("c")).isEqualTo(marked);
    }
    assertThatThrownBy(() -> copy(DataFormat.PARQUET, true))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("timestamp_ntz");
  }

  @Test
  void recursiveRecordIsRefused() throws IOException {
    column("['null','Row']", "null");

    assertThatThrownBy(() -> copy(DataFormat.ORC, true))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("file0", "Row contains itself");
  }

  @Test
  void fileWithNoRowsAndColumnOfNullsGiveWay() throws IOException {
    column("'string'");
    column("'null'", "null");
    column("'int'", "1");

    assertBecomes("{c:int32}", "{}", "{c:1}");
  }

  @Test
  void unionKeepsItsBranch() throws IOException {
    column("['int','long','string','null']", "{'int':1}", "{'long':1}", "{'string':'1'}", "null");

    assertBecomes(
        "{c:{int:int32 long:int64 string:string}}",
        "{c:{int:1}}",
        "{c:{long:1}}",
        "{c:{string:'1'}}",
        "{}");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  void convertedFileMergesWithTheAvroThatArrivesAfterIt(DataFormat format) throws IOException {
    String fields =
        "{'name':'u','type':['int','string']},{'name':'t','type':%s},{'name':'n','type':'null'}"
            .formatted(logical("int", "time-millis"));
    TestDirectory table = new TestDirectory(folder.resolve("in"));
    for (String union : List.of("{'int':1}", "{'string':'a'}")) {
      Writing.avro(next(), fields, "{'u':" + union + ",'t':5,'n':null}");
      Steps.compact(table.ref(), table.settings().outputFormat(format).rewriteAllAvro(true));
    }

    assertThat(table.names()).hasSize(1);
    assertThat(table.rows()).containsExactly(" {u:{int:1} t:5}", " {u:{string:'a'} t:5}");
  }

  @Test
  void nullAndEmptyListsStayApart() throws IOException {
    column(
        "['null',{'type':'array','items':['null',{'type':'record','name':'N','fields':[{'name':'l','type':{'type':'array','items':'int'}}]}]}]",
        "null",
        "{'array':[]}",
        "{'array':[null]}",
        "{'array':[{'N':{'l':[]}},{'N':{'l':[1,2]}}]}");

    assertBecomes("{c:[:{l:[:int32]}]}", "{}", "{c:[]}", "{c:[null]}", "{c:[{l:[]} {l:[1 2]}]}");
  }

  @Test
  void oldListLayoutsAreWrittenInThreeLevels() throws IOException {
    Writing.parquet(
        next(),
        "optional group c (LIST) { repeated int32 array; }",
        Map.of(),
        1,
        (row, i) -> row.addGroup(0).append("array", 1).append("array", 2));
    Writing.parquet(
        next(),
        "repeated int32 c;",
        Map.of(),
        2,
        (row, i) -> IntStream.range(0, i).forEach(item -> row.add(0, 3)));
    Writing.parquet(
        next(),
        "optional group c (LIST) { repeated group bag { optional int32 item; } }",
        Map.of(),
        1,
        (row, i) -> row.addGroup(0).addGroup(0));

    assertBecomes(
        List.of(DataFormat.PARQUET, DataFormat.ORC),
        "{c:[:int32]}",
        "{c:[1 2]}",
        "{c:[]}",
        "{c:[3]}",
        "{c:[null]}");
    assertThat(ParquetReading.footer(copy(DataFormat.PARQUET, true)).getSchema().getPaths().get(0))
        .containsExactly("c", "list", "element");
  }

  @ParameterizedTest
  @CsvSource({
    "timestamp-millis,millis,utc",
    "timestamp-micros,micros,utc",
    "timestamp-nanos,nanos,utc",
    "local-timestamp-millis,millis,local",
    "local-timestamp-micros,micros,local",
    "local-timestamp-nanos,nanos,local"
  })
  void timestampKeepsItsUnitAndZoneEvenThroughOrc(String kind, String unit, String zone)
      throws IOException {
    column(logical("long", kind), "-1234567890123");
    String type = "{c:timestamp(%s,%s)}".formatted(unit, zone);
    String row = "{c:" + Reading.instant(-1234567890123L, unit) + "}";

    assertBecomes(type, row);
    Files.move(
        copy(DataFormat.ORC, true),
        folder.resolve("in/file0"),
        StandardCopyOption.REPLACE_EXISTING);
    assertBecomes(List.of(DataFormat.PARQUET), type, row);
  }

  @Test
  void orcTimestampsBeyondTheRangeOfNanosecondsBecomeInt96() throws IOException {
    for (String time : List.of("9999-12-31T23:59:59Z", "2026-01-01T00:00:00.000000001Z")) {
      Writing.orc(
          next(),
          "struct<c:timestamp>",
          1,
          (batch, i) ->
              ((TimestampColumnVector) batch.cols[0])
                  .set(0, java.sql.Timestamp.from(Instant.parse(time))));
    }

    assertBecomes(
        List.of(DataFormat.PARQUET, DataFormat.ORC),
        "{c:int96}",
        "{c:9999-12-31T23:59:59Z}",
        "{c:2026-01-01T00:00:00.000000001Z}");
  }

  @Test
  void julianOrcDatesMeanTheSameDayInEveryOutput() throws IOException {
    // The Julian first of March 1000, which the Gregorian calendar calls the seventh.
    long stored = LocalDate.of(1000, 3, 7).toEpochDay();
    Writing.orc(
        next(),
        "struct<c:date>",
        1,
        (batch, i) -> ((LongColumnVector) batch.cols[0]).vector[0] = stored);

    assertBecomes(
        List.of(DataFormat.PARQUET, DataFormat.ORC),
        "{c:date}",
        "{c:" + LocalDate.of(1000, 3, 1).toEpochDay() + "}");
    try (Reader reader = Reading.openOrc(copy(DataFormat.ORC, true))) {
      assertThat(reader.writerUsedProlepticGregorian()).isFalse();
    }
  }

  @Test
  void unsignedNumbersKeepTheirMeaning() throws IOException {
    String fields = "required int32 a (INTEGER(32,%s)); required int64 b (INTEGER(64,%<s));";
    Writing.parquet(
        next(),
        fields.formatted(false),
        Map.of(),
        1,
        (row, i) -> row.append("a", -1).append("b", -1L));
    String largest = "{a:4294967295 b:18446744073709551615}";
    assertBecomes(List.of(DataFormat.PARQUET, DataFormat.ORC), "{a:uint32 b:uint64}", largest);

    Writing.parquet(
        next(),
        fields.formatted(true),
        Map.of(),
        1,
        (row, i) -> row.append("a", -1).append("b", -1L));
    assertBecomes(
        List.of(DataFormat.PARQUET, DataFormat.ORC),
        "{a:int64 b:decimal(20,0)}",
        largest,
        "{a:-1 b:-1}");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void payloadsOfNansSurviveInParquet(boolean fast) throws Exception {
    List<Long> doubles = List.of(0x7FF8000000000000L, 0x7FF00000000007A2L, 0xFFF8000000000000L);
    List<Integer> floats = List.of(0x7FC00000, 0x7FC00001, 0xFFC00000);
    Schema schema =
        org.apache.avro.SchemaBuilder.record("Row")
            .fields()
            .requiredDouble("d")
            .requiredFloat("f")
            .endRecord();
    Writing.avro(
        next(),
        schema,
        "null",
        IntStream.range(0, 300)
            .mapToObj(
                i ->
                    new GenericRecordBuilder(schema)
                        .set("d", Double.longBitsToDouble(doubles.get(i % 3)))
                        .set("f", Float.intBitsToFloat(floats.get(i % 3)))
                        .build())
            .toList());
    assertThatThrownBy(() -> copy(DataFormat.ORC, true)).hasMessageContaining("NaN with a payload");

    Files.move(
        copy(DataFormat.PARQUET, fast),
        folder.resolve("in/file0"),
        StandardCopyOption.REPLACE_EXISTING);

    try (DuckDb duck = new DuckDb()) {
      assertThat(
              duck.query(
                  "select distinct hex(d::bit::blob) || ' ' || hex(f::bit::blob) from "
                      + DuckDb.scan(List.of(copy(DataFormat.PARQUET, fast).toString()))))
          .containsExactlyInAnyOrderElementsOf(
              IntStream.range(0, 3)
                  .mapToObj(i -> "%016X %08X".formatted(doubles.get(i), floats.get(i)))
                  .toList());
    }
  }

  @Test
  void mergedAvroKeepsNamesDocsDefaultsAndProperties() throws IOException {
    String shared =
        "{'name':'t','type':{'type':'long','connect.name':'io.debezium.time.Timestamp'},'doc':'When','default':3}";
    Writing.avro(next(), shared + ",{'name':'old','type':'int'}", "{'t':1,'old':1}");
    Writing.avro(next(), shared, "{'t':2}");

    try (DataFileReader<Object> reader =
        new DataFileReader<>(copy(DataFormat.AVRO, true).toFile(), new GenericDatumReader<>())) {
      assertThat(reader.getSchema().toString().replace('"', '\''))
          .isEqualTo(
              "{'type':'record','name':'Row','fields':["
                  + shared
                  + ",{'name':'old','type':['null','int'],'default':null}]}");
    }
  }

  @Test
  void rowsThatAreNotRecordsBecomeOneColumn() throws IOException {
    Writing.avro(next(), Schema.create(Schema.Type.STRING), "null", List.of("a"));

    assertBecomes(List.of(DataFormat.PARQUET, DataFormat.ORC), "{value:string}", "{value:'a'}");
    assertThat(Reading.rows(List.of(copy(DataFormat.AVRO, true)))).containsExactly("'a'");
  }
}

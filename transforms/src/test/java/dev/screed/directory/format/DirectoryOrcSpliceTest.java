package dev.screed.directory.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.directory.Reading;
import dev.screed.directory.TestDirectory;
import dev.screed.directory.Writing;
import dev.screed.table.RewritePath;
import dev.screed.table.TableRef;
import dev.screed.testing.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A plain directory of ORC on the {@code splice} path. */
class DirectoryOrcSpliceTest {
  private static final String SPARK_TYPE = "spark.sql.catalyst.type";
  private static final long TARGET = 96 << 10;

  @TempDir Path folder;
  private long nextId;

  private void add(String idType, int rows) throws IOException {
    TypeDescription type =
        TypeDescription.fromString("struct<id:%s,code:char(3),name:varchar(20)>".formatted(idType));
    type.findSubtype("name").setAttribute(SPARK_TYPE, "varchar(20)");
    Writing.orc(
        folder.resolve(UUID.randomUUID() + ".orc"),
        type,
        rows,
        (batch, i) -> {
          long id = nextId++;
          String name = UUID.nameUUIDFromBytes(Long.toString(id).getBytes(UTF_8)).toString();
          ((LongColumnVector) batch.cols[0]).vector[batch.size] = id;
          ((BytesColumnVector) batch.cols[1]).setVal(batch.size, ("c" + id % 7).getBytes(UTF_8));
          ((BytesColumnVector) batch.cols[2]).setVal(batch.size, name.getBytes(UTF_8));
        });
  }

  private List<RewritePath> compact() throws IOException {
    List<String> before = Reading.rows(TestDirectory.visible(folder));
    TableRef directory = TableRef.path(TestDirectory.age(folder).toString());

    List<RewritePath> paths =
        Steps.paths(
            Steps.compact(
                directory, Settings.builder().inPlace(true).targetFileSize(TARGET).verify(true)));

    assertThat(Reading.rows(TestDirectory.visible(folder))).isEqualTo(before);
    assertThat(TestDirectory.leftovers(folder)).isEmpty();
    return paths;
  }

  @Test
  void smallFilesAreSplicedWithTheirTypes() throws IOException {
    for (int rows : List.of(700, 0, 1, 700, 700, 700)) {
      add("bigint", rows);
    }

    assertThat(compact()).containsOnly(RewritePath.SPLICE);

    assertThat(TestDirectory.visible(folder)).hasSize(1);
    try (Reader reader = Reading.openOrc(TestDirectory.visible(folder).get(0))) {
      assertThat(reader.getSchema()).hasToString("struct<id:bigint,code:char(3),name:varchar(20)>");
      assertThat(reader.getSchema().findSubtype("name").getAttributeValue(SPARK_TYPE))
          .isEqualTo("varchar(20)");
      assertThat(reader.getStripes()).hasSize(1);
    }
  }

  @Test
  void oversizedFileIsDividedAtItsStripesAndComesToRest() throws IOException {
    add("bigint", 30_000);

    assertThat(compact()).containsOnly(RewritePath.SPLICE);

    assertThat(TestDirectory.visible(folder))
        .map(Files::size)
        .hasSizeGreaterThan(2)
        .allSatisfy(bytes -> assertThat(bytes).isBetween(TARGET * 3 / 4, TARGET * 3 / 2));
    assertThat(compact()).isEmpty();
  }

  @Test
  void oneFileOfANarrowerTypeSendsAllByRows() throws IOException {
    for (String type : List.of("bigint", "bigint", "int", "bigint", "bigint")) {
      add(type, 100);
    }

    assertThat(compact()).containsOnly(RewritePath.ROWS);
  }
}

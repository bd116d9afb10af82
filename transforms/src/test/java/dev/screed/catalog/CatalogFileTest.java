package dev.screed.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.error.Secrets;
import dev.screed.io.Stores;
import dev.screed.table.Refusal;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogFileTest {
  private static final Map<String, String> KEYS =
      Map.of("uri", "jdbc:sqlite:C:\\new\\tables.db", "warehouse", "\\\\nas\\données=1");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "UTF-8, false, LF", "UTF-8, true, CRLF", "UTF-8, false, CR",
    "UTF-16LE, true, CRLF", "UTF-16BE, true, LF", "UTF-32LE, true, CRLF"
  })
  void fileIsReadAsEditorsSaveIt(String charset, boolean mark, String ending) throws IOException {
    String text =
        (mark ? "\uFEFF" : "")
            + "format = Iceberg \u00A0\n\n"
            + "# a note\n"
            + "\turi:jdbc:sqlite:C:\\n"
            + "ew\\tables.db\t\n"
            + "warehouse=\\\\n"
            + "as\\données=1";
    Path file = folder.resolve("catalog");
    Files.writeString(
        file,
        text.replace("\n", ending.replace("CR", "\r").replace("LF", "\n")),
        Charset.forName(charset));

    CatalogFile read = CatalogFile.read(file.toString());

    assertThat(read.format()).isEqualTo("iceberg");
    assertThat(read.properties()).isEqualTo(KEYS);
  }

  @Test
  void fileThatJavaEscapedIsRefused() throws IOException {
    Properties properties = new Properties();
    properties.putAll(KEYS);
    properties.put("format", "paimon");
    Path file = folder.resolve("catalog");
    try (OutputStream out = Files.newOutputStream(file)) {
      properties.store(out, null);
    }

    assertThatThrownBy(() -> CatalogFile.read(file.toString()))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("Java's escapes");
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "UTF-16LE", "UTF-16BE"})
  void otherEncodingIsNamedAsTheCause(String charset) throws IOException {
    String text = charset.startsWith("UTF") ? "token=plain" : "token=données";
    Path file = Files.writeString(folder.resolve("other"), text, Charset.forName(charset));

    assertThatThrownBy(() -> CatalogFile.read(file.toString()))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("The encoding of " + file);
    assertThatThrownBy(() -> read("token=${file:" + file + "}"))
        .hasMessageContaining("The encoding of " + file);
  }

  @Test
  void sparksLinesCanBePasted() throws IOException {
    CatalogFile read =
        read(
            "spark.sql.catalog.prod   org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.prod.type   rest",
            "  --conf \"spark.sql.catalog.prod.uri=http://catalog.invalid:8181\" \\");

    assertThat(read.properties())
        .isEqualTo(Map.of("name", "prod", "type", "rest", "uri", "http://catalog.invalid:8181"));
    assertThatThrownBy(() -> read("spark.sql.catalog.a.type=rest", "spark.sql.catalog.b.type=hive"))
        .hasMessageContaining("two catalogs, a and b");
  }

  @Test
  void lineThatIsNoEntryIsNamedByItsNumberAndNotQuoted() {
    assertThatThrownBy(() -> read("a pasted passphrase"))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("Line 2")
        .hasMessageNotContaining("passphrase");
  }

  @Test
  void missingSecretIsNamed() {
    assertThatThrownBy(() -> read("token=${env:SCREED_NOT_SET}"))
        .hasMessageContaining("SCREED_NOT_SET, which is not set");
    assertThatThrownBy(() -> read("token=${file:" + folder.resolve("gone") + "}"))
        .hasMessageContaining("Cannot read the secret file " + folder.resolve("gone"));
  }

  @Test
  void secretsAreHiddenInErrorsAndTheirCauses() throws IOException {
    Path secret = Files.writeString(folder.resolve("secret"), "from a/file$1\r\n");
    CatalogFile file =
        read(
            "anything=${file:" + secret + "}",
            "credential=me:second-half",
            "uri=jdbc:none://me:in-authority@db.invalid/x?password=in-query&ssl=true");
    String quoted = file.properties() + " from+a%2Ffile%241 second-half";

    assertThat(file.properties()).containsEntry("anything", "from a/file$1");
    assertThatThrownBy(
            () ->
                file.ask(
                    () -> {
                      throw new IOException(new IllegalStateException(quoted));
                    }))
        .isInstanceOf(Failure.class)
        .satisfies(
            thrown ->
                assertThat(ExceptionUtils.getStackTrace(thrown))
                    .contains("${file:" + secret + "}", "ssl=true")
                    .doesNotContain(
                        "from a/file", "from+a", "second-half", "in-authority", "in-query"));
  }

  @Test
  void shortSecretDoesNotGarbleOtherWords() throws IOException {
    read("jdbc.password=qzx");

    assertThat(Secrets.hide("qzxy is not 'qzx'")).isEqualTo("qzxy is not '***'");
  }

  @Test
  void librariesStoreKeysReachHadoopAndItsOwnKeysWin() throws IOException {
    var hadoop =
        read(
                "s3.access-key-id=id",
                "s3.endpoint=one",
                "spark.hadoop.fs.s3a.endpoint=two",
                "dfs.replication=1")
            .hadoop();

    assertThat(
            Stream.of("fs.s3a.access.key", "fs.s3a.endpoint", "dfs.replication").map(hadoop::get))
        .containsExactly("id", "two", "1");
    assertThat(Stores.configuration().get("fs.s3a.access.key")).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "warehouse=\"/lake/a#b\"",
        "warehouse = '/lake/a#b'  # it's the old one",
        "warehouse=\u201C/lake/a#b\u201D",
        "warehouse=/lake/a#b # the old one",
        "WAREHOUSE=/lake/a#b",
        "Warehouse=/lake/a#b"
      })
  void quotesCommentsAndCapitalsMakeNoDifference(String line) throws IOException {
    CatalogFile read = read("FORMAT=\"paimon\" # or iceberg", line, "header.X-Team=a");

    assertThat(read.format()).isEqualTo("paimon");
    assertThat(read.properties()).isEqualTo(Map.of("warehouse", "/lake/a#b", "header.X-Team", "a"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc.password=\"unsaid\"",
        "token=unsaid # new",
        "warehouse=/unsaid #2",
        "token=unsaid\\\\1",
        "token=unsaid\\u00e9",
        "token=unsaid\\!",
        "warehouse=C:\\\\unsaid"
      })
  void quotesCommentsOrBackslashesThatMayBelongToTheValueAreRefused(String line) {
    assertThatThrownBy(() -> read(line))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("Line 2", line.split("=")[0], "belong to")
        .hasMessageNotContaining("unsaid");
  }

  @ParameterizedTest
  @ValueSource(strings = {"projectId=lake", "zones='a','b'", "size=\"5 by 7'"})
  void capitalsAndQuotesThatMeanSomethingAreKept(String line) throws IOException {
    assertThat(read(line).properties()).isEqualTo(Map.of(line.split("=")[0], line.split("=")[1]));
  }

  @Test
  void referenceToASecretMayBeQuoted() throws IOException {
    Path secret = Files.writeString(folder.resolve("secret"), "'in quotes' # and more");

    assertThat(read("token=\"${file:" + secret + "}\" # renewed daily").properties())
        .isEqualTo(Map.of("token", "'in quotes' # and more"));
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:postgresql://db.invalid/x?password=p%26w;d, jdbc:postgresql://db.invalid/x",
    "jdbc:postgresql://db.invalid/x?a=1&password=p%26w;d&b=2,"
        + " jdbc:postgresql://db.invalid/x?a=1&b=2",
    "jdbc:mysql://me:p%26w%3Bd@db.invalid/x, jdbc:mysql://db.invalid/x",
    "jdbc:sqlserver://db.invalid;password={p&w;d};a=1, jdbc:sqlserver://db.invalid;a=1"
  })
  void passwordTravelsBesideTheAddress(String typed, String address) throws IOException {
    assertThat(read("uri=" + typed).properties())
        .containsEntry("uri", address)
        .containsEntry("jdbc.password", "p&w;d");
  }

  @Test
  void failureThatQuotesASecretIsStillAPassingOne() throws IOException {
    CatalogFile file = read("token=quoted-by-the-client");

    assertThatThrownBy(
            () ->
                file.ask(
                    () -> {
                      throw new ConnectException("quoted-by-the-client");
                    }))
        .matches(FailureCauses::areTransient);
    assertThat(Secrets.hide(new InterruptedException("quoted-by-the-client")))
        .matches(FailureCauses::areInterrupt);
  }

  private CatalogFile read(String... lines) throws IOException {
    return CatalogFile.read(
        Files.writeString(folder.resolve("catalog"), "format=iceberg\n" + String.join("\n", lines))
            .toString());
  }

  @ParameterizedTest
  @CsvSource({
    "57P03, the database system is shutting down, true",
    "57P03, das Datenbanksystem startet, true",
    "57P01, terminating connection due to administrator command, true",
    "53300, too many clients already, true",
    "3D000, database lake does not exist, false"
  })
  void databaseThatRestartsOrIsFullIsAPassingFailure(String state, String text, boolean passing)
      throws IOException {
    CatalogFile file = read("uri=jdbc:postgresql://db.invalid/lake");

    assertThatThrownBy(
            () ->
                file.ask(
                    () -> {
                      throw new IllegalStateException(new SQLException("FATAL: " + text, state));
                    }))
        .hasMessageContaining(passing ? "Try again" : "Check the keys")
        .matches(thrown -> FailureCauses.areTransient(thrown) == passing);
  }
}

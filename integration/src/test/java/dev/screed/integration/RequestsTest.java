package dev.screed.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.benchmarks.servers.HttpProxy;
import dev.screed.contract.TableFixture;
import dev.screed.directory.RemoteDirectory;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.DataFormat;
import dev.screed.testing.Runs;
import dev.screed.transforms.Compact;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a run asks of S3, as a proxy counts it. */
@Tag("external")
class RequestsTest {
  private static final int FILES = 12;

  @TempDir Path folder;

  @Test
  void icebergReadsEachSmallFileWithOneGet() throws Exception {
    assertOneGetEach(IcebergLake.rest(folder));
    assertOneGetEach(IcebergLake.jdbc(folder));
  }

  @Test
  void paimonReadsEachSmallFileWithOneGet() throws Exception {
    assertOneGetEach(PaimonLake.hive(folder));
    assertOneGetEach(PaimonLake.jdbc(folder));
  }

  @Test
  void directoryReadsEachSmallFileOnceForItsSchemaAndOnceForItsRows() throws Exception {
    TableFixture table = new RemoteDirectory(Servers.newPlaceOnS3("s3a"), folder);

    Map<String, List<String>> methods =
        methodsByFile(
            table,
            Compact.tables(table.ref())
                .withOutput(Servers.newPlaceOnS3("s3a"))
                .withNoOtherWriters(true));

    assertThat(methods.values()).allSatisfy(each -> assertThat(each).containsOnly("GET"));
    // One file of each format is read again, as the example of its schema.
    assertThat(methods.values()).filteredOn(each -> each.size() > 2).hasSizeLessThanOrEqualTo(4);
    assertThat(methods.values().stream().mapToInt(List::size).sum()).isLessThanOrEqualTo(3 * FILES);
  }

  private static void assertOneGetEach(Lake lake) throws Exception {
    TableFixture table = lake.create("t");

    Map<String, List<String>> methods = methodsByFile(table, table.compact());

    assertThat(methods.values())
        .allSatisfy(each -> assertThat(each).containsOnly("GET").hasSizeBetween(1, 3));
    // One Avro and one ORC file are also read beforehand, to estimate what they come to.
    assertThat(methods.values())
        .as("%s", methods)
        .filteredOn(each -> each.size() > 1)
        .hasSizeLessThanOrEqualTo(2);
  }

  private static Map<String, List<String>> methodsByFile(TableFixture table, Compact compact)
      throws Exception {
    for (int file = 0; file < FILES; file++) {
      table.append("a", DataFormat.values()[file % DataFormat.values().length], 10);
    }
    List<String> names =
        table.liveFiles().stream().map(file -> file.path().getFileName().toString()).toList();
    Servers.s3().drain();

    Report report = Runs.expect(Status.COMPACTED, compact);

    assertThat(report.totals().filesRemoved()).isEqualTo(FILES);
    List<HttpProxy.Request> requests = Servers.s3().drain();
    Map<String, List<String>> methods = new TreeMap<>();
    names.forEach(
        name ->
            methods.put(
                name,
                requests.stream()
                    .filter(request -> request.path().contains(name))
                    .map(HttpProxy.Request::method)
                    .toList()));
    return methods;
  }
}

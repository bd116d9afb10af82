package dev.screed.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.benchmarks.servers.HttpProxy;
import dev.screed.contract.UpkeepFixture;
import dev.screed.iceberg.IcebergUpkeepFixture;
import dev.screed.iceberg.TestTable;
import dev.screed.io.Stores;
import dev.screed.paimon.PaimonUpkeepFixture;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.report.UpkeepOutcome;
import dev.screed.table.TableRef;
import dev.screed.testing.Runs;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The whole upkeep on S3 and HDFS, where one file has several spellings. */
@Tag("external")
class UpkeepOnStoresTest {
  private static final String PARTITION = "a b/ü%20+=#?:";
  private static final int ORPHANS = 60;
  private static final int SHARDS = 2;

  @TempDir Path folder;

  @Test
  void icebergThroughItsOwnS3Client() throws Exception {
    IcebergLake lake = IcebergLake.rest(folder);
    UpkeepFixture table = respelled(lake, List.of(file -> file.replace("s3://", "s3a://")));
    assertFewDeletes(maintainOnS3(table, iceberg(lake, "t2"), "data"));
  }

  @Test
  void icebergThroughHadoopOnS3() throws Exception {
    IcebergLake lake = IcebergLake.jdbc(folder);
    UpkeepFixture table = respelled(lake, List.of(file -> file.replace("s3a://", "s3://")));
    assertFewDeletes(maintainOnS3(table, iceberg(lake, "t2"), "data"));
  }

  @Test
  void icebergOnHdfs() throws Exception {
    IcebergLake made = IcebergLake.hadoop(folder, Servers.newPlaceOnHdfs());
    String nameNode = "hdfs://" + URI.create(made.location()).getAuthority();
    // The table's writers and readers have a default file system, and the run has none.
    Configuration site = new Configuration(Stores.configuration());
    site.set("fs.defaultFS", nameNode);
    site.setBoolean("fs.hdfs.impl.disable.cache", true);
    IcebergLake lake =
        new IcebergLake(
            made.file(),
            made.database(),
            made.location(),
            new HadoopCatalog(site, made.location()));
    UpkeepFixture table =
        respelled(
            lake,
            List.of(
                file -> file.replace(nameNode, ""),
                file -> file.replace(nameNode, "hdfs://"),
                file -> file.replace("127.0.0.1", "localhost")));
    maintain(table, iceberg(lake, "t2"));
  }

  @Test
  void paimonOnS3() throws Exception {
    PaimonLake lake = PaimonLake.jdbc(folder);
    maintainOnS3(respelled(lake, "s3://", "s3a://"), paimon(lake, "t2"), "part=a/bucket-0");
  }

  @Test
  void paimonOnHdfs() throws Exception {
    PaimonLake lake = PaimonLake.fileSystem(folder, Servers.newPlaceOnHdfs());
    maintain(respelled(lake, "127.0.0.1", "localhost"), paimon(lake, "t2"));
  }

  private static IcebergUpkeepFixture iceberg(IcebergLake lake, String name) {
    TableIdentifier id = TableIdentifier.of(lake.database(), name);
    lake.catalog()
        .createTable(id, TestTable.SCHEMA, TestTable.BY_PART, IcebergUpkeepFixture.keeping(1));
    return new IcebergUpkeepFixture(() -> lake.catalog().loadTable(id), lake.ref(name));
  }

  private static UpkeepFixture paimon(PaimonLake lake, String name) throws Exception {
    return new PaimonUpkeepFixture(lake.catalog(), lake.ref(name), 1);
  }

  /** Only snapshots that will expire spell these files as a listing does. */
  private static UpkeepFixture respelled(IcebergLake lake, List<UnaryOperator<String>> spellings)
      throws Exception {
    IcebergUpkeepFixture fixture = iceberg(lake, "t");
    fixture.makeHistory(PARTITION);
    Table table = fixture.table();
    for (int i = 0; i < spellings.size(); i++) {
      DataFile file = fixture.write(table, PARTITION + " alone " + i);
      String other = spellings.get(i).apply(file.location());
      assertThat(other).isNotEqualTo(file.location());
      table.newAppend().appendFile(file).commit();
      table
          .newOverwrite()
          .deleteFile(file)
          .addFile(DataFiles.builder(table.spec()).copy(file).withPath(other).build())
          .commit();
    }
    return fixture;
  }

  /** Paimon records no paths, so it is the run that spells the warehouse in another way. */
  private UpkeepFixture respelled(PaimonLake lake, String written, String run) throws Exception {
    String keys = Files.readString(lake.file());
    assertThat(keys).contains(written);
    Path file = Files.writeString(folder.resolve("other.properties"), keys.replace(written, run));
    UpkeepFixture table =
        new PaimonUpkeepFixture(
            lake.catalog(), TableRef.inCatalog(file.toString(), lake.database() + ".t"), 1);
    table.makeHistory(PARTITION);
    return table;
  }

  /** Adds many orphans, none of which may get a request of its own. Returns all that delete. */
  private static List<HttpProxy.Request> maintainOnS3(
      UpkeepFixture table, UpkeepFixture sibling, String dataFolder) throws Exception {
    String stem = "data-" + UUID.randomUUID();
    var place = new org.apache.hadoop.fs.Path(table.location(), dataFolder);
    FileSystem store = Stores.fileSystem(place);
    for (int i = 0; i < ORPHANS; i++) {
      store.create(new org.apache.hadoop.fs.Path(place, stem + "-" + i + ".parquet")).close();
    }
    Servers.s3().drain();

    maintain(table, sibling);

    List<HttpProxy.Request> requests = Servers.s3().drain();
    assertThat(requests).noneMatch(request -> request.path().contains(stem));
    assertThat(requests).filteredOn(UpkeepOnStoresTest::deletesMany).hasSizeBetween(1, 4 * SHARDS);
    return requests.stream()
        .filter(request -> deletesMany(request) || request.method().equals("DELETE"))
        .toList();
  }

  private static boolean deletesMany(HttpProxy.Request request) {
    return request.method().equals("POST") && request.path().contains("?delete");
  }

  /** Iceberg's expiry deletes in batches too. */
  private static void assertFewDeletes(List<HttpProxy.Request> deletes) {
    assertThat(deletes).hasSizeLessThanOrEqualTo(4 * SHARDS);
  }

  private static void maintain(UpkeepFixture table, UpkeepFixture sibling) throws Exception {
    assertThat(sibling.location()).isEqualTo(table.location() + "2");
    sibling.append(PARTITION);
    sibling.abandonWrite(PARTITION);
    table.abandonWrite(PARTITION);
    Set<String> beside = sibling.storedNames();
    Map<String, List<String>> before = table.versions();
    assertThat(table.strayNames()).isNotEmpty();

    Report report =
        Runs.expect(
            Status.COMPACTED,
            table
                .maintain()
                .withShards(SHARDS)
                .withOrphanAge(Duration.ZERO)
                .withNoOtherWriters(true));

    table.assertIntact(before, report.tables().toString());
    assertThat(table.strayNames()).as("%s", report.tables()).isEmpty();
    assertThat(report.tables().get(0).upkeep())
        .filteredOn(task -> task.outcome() == UpkeepOutcome.DONE)
        .extracting(Report.UpkeepRow::task)
        .contains("expire-snapshots", "remove-orphans");
    assertThat(sibling.storedNames()).isEqualTo(beside);
  }
}

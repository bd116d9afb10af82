package dev.screed.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.contract.CoreContract;
import dev.screed.contract.TableFixture;
import dev.screed.directory.RemoteDirectory;
import dev.screed.io.Stores;
import dev.screed.table.DataFormat;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The contract's core, and the built jar, through each catalog and on each store. */
@Tag("external")
class ContractTest {
  Jar.Run launch(Map<String, String> environment, String... flags) throws Exception {
    return Jar.run(environment, flags);
  }

  private abstract class OnAStore extends CoreContract {
    String location;

    abstract Jar.Run runJar() throws Exception;

    @Override
    protected Map<Path, Long> storedFiles() throws Exception {
      var root = new org.apache.hadoop.fs.Path(location);
      Map<Path, Long> sizes = new HashMap<>();
      for (var files = Stores.fileSystem(root).listFiles(root, true); files.hasNext(); ) {
        var file = files.next();
        sizes.put(Path.of(file.getPath().toUri().getPath()), file.getLen());
      }
      return sizes;
    }

    @Test
    void jarAloneCompactsEveryFormat() throws Exception {
      for (DataFormat format : DataFormat.values()) {
        fill("a", 1, format);
      }
      List<String> before = table.rows();

      Jar.Run run = runJar();

      assertThat(run.exitCode()).as(run.output()).isZero();
      assertThat(table.rows()).hasSize(120).isEqualTo(before);
      assertThat(table.liveFiles())
          .extracting(TableFixture.Stored::format)
          .containsExactly(DataFormat.PARQUET);
    }
  }

  private abstract class InACatalog extends OnAStore {
    private Lake lake;

    abstract Lake lake(Path folder) throws Exception;

    @Override
    protected TableFixture create(Path folder) throws Exception {
      lake = lake(folder);
      location = lake.location();
      return lake.create("t");
    }

    @Override
    Jar.Run runJar() throws Exception {
      return launch(
          Map.of(),
          "--catalog=" + lake.file(),
          "--table=" + lake.database() + ".*",
          "--rewriteAllAvro");
    }
  }

  private abstract class ADirectory extends OnAStore {
    abstract String place() throws Exception;

    @Override
    protected TableFixture create(Path folder) throws Exception {
      location = place();
      return new RemoteDirectory(location, folder);
    }

    @Override
    Jar.Run runJar() throws Exception {
      Configuration site = new Configuration(false);
      Servers.hadoopKeys(Servers.s3().port()).forEach(site::set);
      try (OutputStream out = Files.newOutputStream(folder.resolve("core-site.xml"))) {
        site.writeXml(out);
      }
      return launch(
          Map.of("HADOOP_CONF_DIR", folder.toString()),
          "--table=" + location,
          "--inPlace",
          "--noOtherWriters",
          "--outputFormat=parquet");
    }
  }

  @Nested
  class IcebergRestOnS3 extends InACatalog {
    @Override
    Lake lake(Path folder) throws Exception {
      return IcebergLake.rest(folder);
    }
  }

  @Nested
  class IcebergHiveOnHdfs extends InACatalog {
    @Override
    Lake lake(Path folder) throws Exception {
      return IcebergLake.hive(folder);
    }
  }

  @Nested
  class IcebergJdbcOnS3a extends InACatalog {
    @Override
    Lake lake(Path folder) throws Exception {
      return IcebergLake.jdbc(folder);
    }
  }

  @Nested
  class IcebergHadoopOnHdfs extends InACatalog {
    @Override
    Lake lake(Path folder) throws Exception {
      return IcebergLake.hadoop(folder, Servers.newPlaceOnHdfs());
    }
  }

  @Nested
  class IcebergGlueOnS3 extends InACatalog {
    @Override
    Lake lake(Path folder) throws Exception {
      return IcebergLake.glue(folder);
    }
  }

  @Nested
  class PaimonFileSystemOnHdfs extends InACatalog {
    @Override
    Lake lake(Path folder) throws Exception {
      return PaimonLake.fileSystem(folder, Servers.newPlaceOnHdfs());
    }
  }

  @Nested
  class PaimonHiveOnS3a extends InACatalog {
    @Override
    Lake lake(Path folder) throws Exception {
      return PaimonLake.hive(folder);
    }
  }

  @Nested
  class PaimonJdbcOnS3 extends InACatalog {
    @Override
    Lake lake(Path folder) throws Exception {
      return PaimonLake.jdbc(folder);
    }
  }

  @Nested
  class DirectoryOnS3 extends ADirectory {
    @Override
    String place() throws Exception {
      return Servers.newPlaceOnS3("s3");
    }
  }

  @Nested
  class DirectoryOnHdfs extends ADirectory {
    @Override
    String place() throws Exception {
      return Servers.newPlaceOnHdfs();
    }
  }
}

package dev.screed.engine;

import dev.screed.contract.TableFixture;
import dev.screed.directory.TestDirectory;
import dev.screed.iceberg.TestTable;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.table.DataFormat;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.paimon.data.BinaryRow;

/** Small tables of each kind, with the features that make a listing or a commit hard to divide. */
enum SampleTables {
  ICEBERG_WITH_SHARED_DELETES {
    @Override
    TableFixture create(Path folder) throws Exception {
      return withDeletes(TestTable.partitioned(folder, 2));
    }
  },
  ICEBERG_WITH_VECTORS {
    @Override
    TableFixture create(Path folder) throws Exception {
      return withDeletes(TestTable.partitioned(folder, 3));
    }
  },
  PAIMON_WITH_VECTORS {
    @Override
    TableFixture create(Path folder) throws Exception {
      PaimonTable table = filled(PaimonTable.create(folder, Kind.UNAWARE, PaimonTable.VECTORS));
      BinaryRow first = table.entries().get(0).partition();
      table.deletePositions(
          table.entries().stream().filter(file -> file.partition().equals(first)).toList(), 1, 3);
      return table;
    }
  },
  PAIMON_IN_ORDER {
    @Override
    TableFixture create(Path folder) throws Exception {
      return afterACompaction(PaimonTable.create(folder, Kind.BUCKETED));
    }
  },
  PAIMON_BY_KEY {
    @Override
    TableFixture create(Path folder) throws Exception {
      return afterACompaction(PaimonTable.create(folder, Kind.FIXED_KEY));
    }
  },
  DIRECTORY {
    @Override
    TableFixture create(Path folder) throws Exception {
      return filled(new TestDirectory(folder));
    }
  };

  static final int FILES_EACH = 6;

  abstract TableFixture create(Path folder) throws Exception;

  /** Two partitions, whose files take turns in the manifests. */
  static <T extends TableFixture> T filled(T table) throws Exception {
    for (int file = 0; file < 2 * FILES_EACH; file++) {
      table.append(file % 2 == 0 ? "a" : "b", DataFormat.PARQUET, 10);
    }
    return table;
  }

  /** Its manifests take back entries of earlier ones. */
  private static TableFixture afterACompaction(PaimonTable table) throws Exception {
    filled(table).screed();
    table.append("a", 10);
    table.append("b", 10);
    table.append("a", 10);
    return table;
  }

  private static TableFixture withDeletes(TestTable table) throws Exception {
    List<DataFile> files = new ArrayList<>();
    for (int file = 0; file < FILES_EACH; file++) {
      files.add(table.add("a", DataFormat.PARQUET, 10));
      table.add("b", DataFormat.PARQUET, 10);
    }
    table.deletePositions(
        Map.of(files.get(0), List.of(1L), files.get(FILES_EACH - 1), List.of(2L, 3L)));
    table.deleteIds(files.get(0), 5, 45);
    return table;
  }
}

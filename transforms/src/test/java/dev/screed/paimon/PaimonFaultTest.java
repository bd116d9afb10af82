package dev.screed.paimon;

import dev.screed.contract.FaultContract;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Nested;

/** Faults of the store, on the two sorts of Paimon table whose commits also write index files. */
class PaimonFaultTest {
  private abstract static class Faults extends FaultContract {
    Compact compact(String location) {
      return Compact.tables(TableRef.path(location))
          .withTableOptions(Map.of("commit.min-retry-wait", "1 ms"));
    }

    @Override
    protected PaimonTable reopen() {
      return new PaimonTable(folder);
    }

    @Override
    protected Set<String> liveNames() throws Exception {
      Set<String> names = new HashSet<>(super.liveNames());
      reopen()
          .load()
          .store()
          .newIndexFileHandler()
          .scanEntries()
          .forEach(entry -> names.add(entry.indexFile().fileName()));
      return names;
    }
  }

  @Nested
  class AppendWithVectors extends Faults {
    @Override
    protected Compact create(String location) throws Exception {
      PaimonTable table = PaimonTable.create(folder, PaimonTable.Kind.UNAWARE, PaimonTable.VECTORS);
      table.append("a", DataFormat.PARQUET, 3);
      table.append("a", DataFormat.AVRO, 3);
      table.append("a", DataFormat.PARQUET, 400);
      table.deletePositions(table.entries(), 1);
      // The large file stays, and its vector moves to a new index file.
      return compact(location)
          .withMode(Mode.MINOR)
          .withTargetFileSize(64 << 10)
          .withTableOptions(
              Map.of(
                  "commit.min-retry-wait",
                  "1 ms",
                  "self-optimizing.minor.trigger.file-count",
                  "2"));
    }
  }

  @Nested
  class KeysWithVectors extends Faults {
    @Override
    protected Compact create(String location) throws Exception {
      PaimonTable table =
          PaimonTable.create(folder, PaimonTable.Kind.FIXED_KEY, PaimonTable.VECTORS);
      table.append("a", DataFormat.PARQUET, 3);
      table.compactWithPaimon(Mode.FULL);
      table.write(
          PaimonTable.row("a", 1L, 5L, "aChangedAndLongerNote"),
          PaimonTable.deletion("a", 2L, 0L, ""));
      return compact(location);
    }
  }
}

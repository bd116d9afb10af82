package dev.screed.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.contract.UpkeepFaultContract;
import dev.screed.contract.UpkeepFixture;
import dev.screed.engine.InlineUpkeep;
import dev.screed.table.Mode;
import dev.screed.testing.SavedFolder;
import dev.screed.testing.SteppedDisk;
import dev.screed.transforms.Compact;
import java.io.FileNotFoundException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PaimonUpkeepFaultTest extends UpkeepFaultContract {
  @Override
  protected UpkeepFixture create(String location) throws Exception {
    return PaimonUpkeepFixture.inWarehouse(location, folder.resolve("catalog.properties"), 2);
  }

  /** Nothing names a tag, so only the store can say that there is one. */
  @Test
  void tagThatTheStoreDeniesOnceKeepsItsFiles() throws Exception {
    AtomicInteger countdown = new AtomicInteger();
    SteppedDisk.Watcher denial =
        new SteppedDisk.Watcher() {
          @Override
          public void before(String operation) throws FileNotFoundException {
            if (operation.matches("\\w+ tag(-first)?") && countdown.decrementAndGet() == 0) {
              throw new FileNotFoundException(operation);
            }
          }

          @Override
          public boolean hides(String entry) {
            return entry.equals("tag/tag-first") && countdown.decrementAndGet() == 0;
          }
        };
    UpkeepFixture table = create(SteppedDisk.watch(folder, denial));
    table.makeHistory("a");
    SavedFolder saved = new SavedFolder(folder);
    Map<String, List<String>> before = table.versions();
    Compact expiry =
        Compact.tables(table.ref())
            .withMode(Mode.NONE)
            .withExpireSnapshots(true)
            .withNoOtherWriters(true);
    int nth = 0;
    boolean denied;
    do {
      saved.restore();
      countdown.set(++nth);
      InlineUpkeep.of(expiry);
      denied = countdown.getAndSet(0) <= 0;
      table.assertIntact(before, "denial " + nth);
    } while (denied);
    assertThat(nth).isGreaterThan(3);
  }
}

package dev.screed.paimon;

import dev.screed.contract.UpkeepFixture;
import dev.screed.contract.UpkeepRivalsContract;

class PaimonUpkeepRivalsTest extends UpkeepRivalsContract {
  @Override
  protected UpkeepFixture create() throws Exception {
    PaimonUpkeepFixture table =
        PaimonUpkeepFixture.inWarehouse(
            folder.toString(), folder.resolve("catalog.properties"), SNAPSHOTS_KEPT);
    table.makeHistory("a");
    table.tagFork();
    return table;
  }
}

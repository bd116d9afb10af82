package dev.screed.iceberg;

import dev.screed.contract.UpkeepFixture;
import dev.screed.contract.UpkeepRivalsContract;

class IcebergUpkeepRivalsTest extends UpkeepRivalsContract {
  @Override
  protected UpkeepFixture create() throws Exception {
    UpkeepFixture table = IcebergUpkeepFixture.byPath(folder.toString(), SNAPSHOTS_KEPT);
    table.makeHistory("a");
    return table;
  }
}

package dev.screed.iceberg;

import dev.screed.contract.CompactionContract;
import dev.screed.contract.TableFixture;
import java.nio.file.Path;

class IcebergContractTest extends CompactionContract {
  @Override
  protected TableFixture create(Path folder) {
    return TestTable.partitioned(folder, 2);
  }
}

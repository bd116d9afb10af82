package dev.screed.directory;

import dev.screed.contract.CompactionContract;
import dev.screed.contract.TableFixture;
import java.nio.file.Path;

class DirectoryContractTest extends CompactionContract {
  @Override
  protected TableFixture create(Path folder) {
    return new TestDirectory(folder);
  }
}

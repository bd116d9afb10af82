package dev.screed.directory;

import dev.screed.contract.DamageContract;
import dev.screed.contract.TableFixture;
import java.nio.file.Path;

class DirectoryDamageTest extends DamageContract {
  @Override
  protected TableFixture create(Path folder) {
    return new TestDirectory(folder);
  }

  @Override
  protected boolean recordsItsFiles() {
    return false;
  }
}

package dev.screed.paimon;

import dev.screed.contract.TableFixture;
import java.nio.file.Path;

/** Paimon tables, for tests that do not look into the format. */
public final class PaimonTables {
  private PaimonTables() {}

  public static TableFixture keyedWithVectors(Path folder) throws Exception {
    return PaimonTable.create(folder, PaimonTable.Kind.FIXED_KEY, PaimonTable.VECTORS);
  }

  public static TableFixture at(Path folder) {
    return new PaimonTable(folder);
  }
}

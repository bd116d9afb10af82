package dev.screed.paimon;

import dev.screed.contract.CompactionContract;
import dev.screed.contract.TableFixture;
import dev.screed.paimon.PaimonTable.Kind;
import java.nio.file.Path;
import org.junit.jupiter.api.Nested;

/** The contract, on each kind of Paimon table. */
class PaimonContractTest {
  private abstract static class Contract extends CompactionContract {
    private final Kind kind;
    private final String[] options;

    Contract(Kind kind, String... options) {
      this.kind = kind;
      this.options = options;
    }

    @Override
    protected TableFixture create(Path folder) throws Exception {
      return PaimonTable.create(folder, kind, options);
    }
  }

  @Nested
  class UnawareAppend extends Contract {
    UnawareAppend() {
      super(Kind.UNAWARE);
    }
  }

  @Nested
  class AppendWithRowTrackingAndVectors extends Contract {
    AppendWithRowTrackingAndVectors() {
      super(Kind.ROW_TRACKING, PaimonTable.VECTORS);
    }
  }

  @Nested
  class BucketedAppend extends Contract {
    BucketedAppend() {
      super(Kind.BUCKETED);
    }
  }

  @Nested
  class FixedBuckets extends Contract {
    FixedBuckets() {
      super(Kind.FIXED_KEY);
    }
  }

  @Nested
  class DynamicBucketsWithVectors extends Contract {
    DynamicBucketsWithVectors() {
      super(Kind.DYNAMIC_KEY, PaimonTable.VECTORS);
    }
  }

  @Nested
  class CrossPartitionKeys extends Contract {
    CrossPartitionKeys() {
      super(Kind.CROSS_PARTITION);
    }
  }
}

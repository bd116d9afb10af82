package dev.screed.directory;

import dev.screed.contract.FaultContract;
import dev.screed.table.DataFormat;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import java.io.IOException;

class DirectoryFaultTest extends FaultContract {
  @Override
  protected Compact create(String location) throws IOException {
    TestDirectory directory = reopen();
    directory.append("a", DataFormat.PARQUET, 3);
    directory.append("a", DataFormat.AVRO, 3);
    return Compact.tables(TableRef.path(location))
        .withInPlace(true)
        .withOutputFormat(DataFormat.PARQUET);
  }

  @Override
  protected TestDirectory reopen() {
    return new TestDirectory(folder);
  }
}

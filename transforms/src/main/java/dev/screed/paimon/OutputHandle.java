package dev.screed.paimon;

import dev.screed.table.NewFile;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataFilePathFactory;

/** What Paimon needs to commit a file. */
final class OutputHandle {
  private OutputHandle() {}

  static DataFileMeta metaOf(NewFile file) {
    return Packing.dataFile(file.handle());
  }

  static NewFile describe(DataFileMeta file, DataFilePathFactory paths) {
    return new NewFile(
        paths.toPath(file).toString(),
        FileListing.formatOf(file),
        file.fileSize(),
        file.rowCount(),
        Packing.pack(file));
  }
}

package dev.screed.pipeline;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.OutputFile;

/** A catalog's file access, through which another writer deletes a file that is being rewritten. */
public final class RivalFileIo extends HadoopFileIO {
  private static final long serialVersionUID = 1L;
  private static final Set<String> CONTESTED = ConcurrentHashMap.newKeySet();

  /** The next run loses this table. */
  public static void contest(SmallWarehouse lake, String table) throws IOException {
    lake.configure("io-impl=" + RivalFileIo.class.getName());
    CONTESTED.add(lake.folderOf(table).toString());
  }

  @Override
  public OutputFile newOutputFile(String path) {
    for (String location : CONTESTED) {
      if (path.contains(location + "/") && CONTESTED.remove(location)) {
        Uncheck.run(() -> deleteAFile(IcebergRows.load(location)));
      }
    }
    return super.newOutputFile(path);
  }

  private static void deleteAFile(Table table) throws IOException {
    try (CloseableIterable<FileScanTask> files = table.newScan().planFiles()) {
      table.newDelete().deleteFile(files.iterator().next().file()).commit();
    }
  }
}

package dev.screed.benchmarks;

import dev.screed.table.TableRef;
import java.nio.file.Files;
import java.util.List;
import org.apache.hadoop.fs.FileUtil;

/** The folder where benchmark tables are made once and kept. */
final class Data {
  /** Makes a table in an empty place. */
  interface Maker {
    void make(java.nio.file.Path location) throws Exception;
  }

  private Data() {}

  /** The table of this name, which is made first unless an earlier run finished it. */
  static TableRef table(String name, Maker maker) throws Exception {
    java.nio.file.Path location =
        java.nio.file.Path.of(System.getProperty("screed.data"), name).toAbsolutePath();
    java.nio.file.Path done = location.resolveSibling(name + ".done");
    if (!Files.exists(done)) {
      System.err.println("Making " + location);
      FileUtil.fullyDelete(location.toFile());
      Files.createDirectories(location.getParent());
      maker.make(location);
      Files.createFile(done);
    }
    return TableRef.path(location.toString());
  }

  /** Whether the program was asked only to make its tables. */
  static boolean onlyMake(String[] args) {
    return List.of(args).contains("--make");
  }
}

package dev.screed.spi;

import dev.screed.config.Settings;
import dev.screed.model.NewFile;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A folder beside a table's files, in which one run keeps what its retries need to know. */
public interface JournalStore {
  /** Readers of all table kinds pass over a folder with such a name. */
  String PREFIX = "_screed-journal-";

  static String folderName(Settings settings, int table) {
    return PREFIX + settings.runId() + "-" + table;
  }

  /** Takes a path below the table's folder. */
  static boolean isEntry(String path) {
    return path.startsWith(PREFIX) && path.matches("[^/]+/(table|(piece|files)-[0-9a-f-]+)");
  }

  /** The names of its entries. A folder that does not exist has none. */
  List<String> list() throws IOException;

  Optional<byte[]> read(String name) throws IOException;

  /** Replaces any entry of that name. */
  void write(String name, byte[] content) throws IOException;

  void delete(List<String> names) throws IOException;

  /** Removes the folder too. */
  void clear() throws IOException;

  /** Whether a file that a rewrite has made is still there. */
  boolean exists(NewFile output) throws IOException;

  /**
   * Whether the kind's own upkeep tells a dead attempt's files by their names, and removes them.
   */
  default boolean findsLeftovers() {
    return false;
  }
}

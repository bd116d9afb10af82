package dev.screed.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.io.Stores;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A table with a history, on any store. Only the format's own library writes and judges it. */
public interface UpkeepFixture {
  /** The keys of {@link #versions} that no expiry removes. */
  List<String> REFS = List.of("main", "tag first", "branch audit");

  TableRef ref();

  String location();

  /** Commits a file of new rows, and returns those as {@link #versions} spells them. */
  List<String> append(String partition) throws Exception;

  /**
   * Gives an empty table work for a compaction, small manifests, statistics, and a tag, a branch
   * and old snapshots that each are alone in holding a data file.
   */
  void makeHistory(String partition) throws Exception;

  /** Writes what a commit would, and never commits. */
  void abandonWrite(String partition) throws Exception;

  /** The format's own expiry of snapshots. It may run beside the other methods. */
  void expire() throws Exception;

  /** The sorted rows of each branch, tag and snapshot. */
  Map<String, List<String>> versions() throws Exception;

  /** The names of the files that those versions refer to. */
  Set<String> neededNames() throws Exception;

  /** Whether the format finds this file by its name, with nothing referring to it. */
  boolean isEntryPoint(String name);

  default Compact maintain() {
    return Compact.tables(ref()).withMaintain(true);
  }

  default Set<String> storedNames() throws IOException {
    return namesBelow(new Path(location()));
  }

  default Set<String> strayNames() throws Exception {
    Set<String> strays = storedNames();
    strays.removeAll(neededNames());
    strays.removeIf(this::isEntryPoint);
    return strays;
  }

  /** Every version reads as it did, a new one as main did, and none lacks a file. */
  default void assertIntact(Map<String, List<String>> before, String what) throws Exception {
    Map<String, List<String>> now;
    Set<String> missing;
    try {
      now = versions();
      missing = new TreeSet<>(neededNames());
    } catch (IOException | RuntimeException e) {
      throw new AssertionError("The table cannot be read after " + what, e);
    }
    missing.removeAll(storedNames());
    assertThat(missing).as("missing after %s", what).isEmpty();
    assertThat(now.keySet()).as(what).containsAll(REFS);
    now.forEach(
        (version, rows) ->
            assertThat(rows)
                .as("%s after %s", version, what)
                .isEqualTo(before.getOrDefault(version, before.get("main"))));
  }

  private static Set<String> namesBelow(Path folder) throws IOException {
    Set<String> names = new TreeSet<>();
    FileSystem store = Stores.fileSystem(folder);
    for (FileStatus entry : store.listStatus(folder)) {
      if (entry.isFile()) {
        names.add(entry.getPath().getName());
      } else if (store.exists(entry.getPath())) {
        // SeaweedFS goes on listing a folder whose last file has gone.
        names.addAll(namesBelow(entry.getPath()));
      }
    }
    return names;
  }
}

package dev.screed.directory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.screed.directory.format.Format;
import dev.screed.directory.swap.Folder;
import dev.screed.directory.swap.Swaps;
import dev.screed.store.Stores;
import dev.screed.table.DataFormat;
import dev.screed.table.PinnedTable;
import dev.screed.table.RecordCodec;
import dev.screed.table.Settings;
import dev.screed.table.SizeRules;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A pinned directory, as one session sees it.
 *
 * @param output null when files are replaced in place
 */
record Directory(
    int index,
    State state,
    Folder root,
    @Nullable Folder output,
    Settings settings,
    SizeRules sizes,
    Map<DataFormat, Format> formats) {
  /**
   * What the pin holds.
   *
   * @param bucketed whether file names say their bucket
   */
  record State(String root, @Nullable String output, boolean bucketed, long pinnedMillis) {}

  static Directory open(PinnedTable table, Settings settings) throws IOException {
    State state = RecordCodec.decode(State.class, table.pin().state());
    return new Directory(
        table.index(),
        state,
        folder(state.root),
        state.output == null ? null : folder(state.output),
        settings,
        table.policy().sizes(),
        Format.all());
  }

  static Folder folder(String location) throws IOException {
    Path path = new Path(location);
    FileSystem store = Stores.fileSystem(path);
    return new Folder(store, store.makeQualified(path));
  }

  /** Where the outputs for one of the input's folders go. */
  Folder destination(String relative) {
    return requireNonNullElse(output, root).child(relative);
  }

  Swaps swaps(String relative) {
    return new Swaps(destination(relative), settings.runId());
  }

  Format format(DataFormat format) {
    return requireNonNull(formats.get(format));
  }
}

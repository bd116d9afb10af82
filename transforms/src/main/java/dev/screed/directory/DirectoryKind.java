package dev.screed.directory;

import dev.screed.config.CompactionPolicy;
import dev.screed.config.NearestName;
import dev.screed.config.Settings;
import dev.screed.directory.scan.OwningTables;
import dev.screed.directory.scan.PinnedDirectory;
import dev.screed.directory.swap.SwapFolder;
import dev.screed.io.Stores;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.PinnedTable;
import dev.screed.spi.TableAdmission;
import dev.screed.spi.TableKind;
import dev.screed.spi.TablePin;
import dev.screed.spi.TableSession;
import dev.screed.spi.TableWishes;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Folders of data files with no table format. */
public final class DirectoryKind implements TableKind {
  private static final long TARGET_BYTES = 256L << 20;
  private static final String BUCKETED = "bucketed";

  /** A directory has no deletes, so the shared property that weighs them is not among these. */
  private static final List<String> OPTIONS =
      Stream.concat(Stream.of(BUCKETED), CompactionPolicy.KEYS.stream())
          .filter(key -> !key.equals(CompactionPolicy.DELETED_RATIO))
          .toList();

  @Override
  public String name() {
    return "directory";
  }

  @Override
  public boolean recognizes(TableRef table) {
    return table.catalog() == null;
  }

  @Override
  public boolean writesCopies() {
    return true;
  }

  @Override
  public boolean isLastResort() {
    return true;
  }

  @Override
  public TablePin pin(TableRef table, Settings settings) throws IOException {
    SwapFolder root = PinnedDirectory.folder(table.name());
    if (!root.store().exists(root.path())) {
      throw new Refusal(
          table.name()
              + " does not exist. Check the path, or use TableRef.inCatalog() if it names a table"
              + " in a catalog."
              + nearestPath(root));
    } else if (!root.store().getFileStatus(root.path()).isDirectory()) {
      throw new Refusal(table.name() + " is a file. Give the folder that holds it.");
    }
    OwningTables.checkAround(root);
    checkSettings(table, root, settings);
    String output = settings.output();
    SwapFolder written =
        output == null ? root : checkedOutput(root, PinnedDirectory.folder(output));
    Settings effective =
        settings.toBuilder().rewriteAll(settings.rewriteAll() || output != null).build();
    TableAdmission admission = new TableAdmission(table, effective);
    // Even removing what a dead run left is a swap.
    if (!settings.noOtherWriters()
        && !settings.dryRun()
        && !Stores.hasAtomicRename(written.path())) {
      OwningTables.checkBelow(root);
      throw new Refusal(
          "%s is on a store with no atomic create-if-absent, where two runs could both replace the same files. Add withNoOtherWriters(true) if no other Screed runs on it."
              .formatted(written.path()));
    }
    CompactionPolicy policy =
        admission.policy(TARGET_BYTES, settings.tableOptions(), CompactionPolicy.TARGET_SIZE);
    PinnedDirectory.State state =
        new PinnedDirectory.State(
            root.path().toString(),
            output == null ? null : written.path().toString(),
            readsBucketsFromNames(settings),
            System.currentTimeMillis());
    return new TablePin(
        null,
        null,
        null,
        false,
        false,
        policy,
        TableWishes.of(Map.of(), settings),
        List.of(),
        RecordCodec.encode(state));
  }

  @Override
  public TableSession connect(PinnedTable table, Settings settings) throws IOException {
    return new DirectorySession(PinnedDirectory.open(table, settings));
  }

  /** Suggests a folder for the first part of a path that is missing. */
  private static String nearestPath(SwapFolder missing) {
    try {
      Path first = missing.path();
      while (first.getParent() != null && !missing.store().exists(first.getParent())) {
        first = first.getParent();
      }
      Path parent = first.getParent();
      if (parent == null) {
        return "";
      }
      List<String> folders =
          Stores.list(parent).stream()
              .filter(FileStatus::isDirectory)
              .map(folder -> folder.getPath().getName())
              .toList();
      String rest = missing.path().toString().substring(first.toString().length());
      String above = parent.toString().replaceAll("^file:|/$", "");
      return NearestName.among(first.getName(), folders)
          .map(name -> " Did you mean %s/%s%s?".formatted(above, name, rest))
          .orElse("");
    } catch (IOException e) {
      // A folder that may not be listed gives no hint.
      return "";
    }
  }

  private static void checkSettings(TableRef table, SwapFolder root, Settings settings)
      throws IOException {
    if (!settings.rewritesData()) {
      // No listing follows that would meet them.
      OwningTables.checkBelow(root);
    }
    if (settings.rewritesData()
        && !settings.health()
        && settings.inPlace() == (settings.output() != null)) {
      // No setting would help a folder of tables.
      OwningTables.checkBelow(root);
      throw new Refusal(
          "%s is a plain directory, which needs exactly one of withOutput(DIR), to write a compacted copy, and withInPlace(true), to replace its files. Replace no files that a table has imported, as by Iceberg's add_files: nothing in the folder shows that."
              .formatted(table.name()));
    } else if (settings.branch() != null) {
      throw new Refusal(
          table.name() + " is a plain directory, which has no branches. Leave out withBranch().");
    }
    for (String key : new TreeSet<>(settings.tableOptions().keySet())) {
      if (!OPTIONS.contains(key)) {
        OwningTables.checkBelow(root);
        throw new Refusal(
            "withTableOptions(%s) has no effect on the plain directory %s.%s A directory takes %s."
                .formatted(
                    key, table.name(), NearestName.hint(key, OPTIONS), String.join(", ", OPTIONS)));
      }
    }
  }

  private static SwapFolder checkedOutput(SwapFolder root, SwapFolder output) throws IOException {
    String from = Stores.canonical(root.path().toString()).replaceFirst("/*$", "/");
    String to = Stores.canonical(output.path().toString()).replaceFirst("/*$", "/");
    if (to.startsWith(from) || from.startsWith(to)) {
      throw new Refusal(
          "The output %s and the input %s lie one inside the other, so a reader would see each row twice. Choose a folder beside the input, or use withInPlace(true)."
              .formatted(output.path(), root.path()));
    } else if (output.store().exists(output.path())
        && !output.store().getFileStatus(output.path()).isDirectory()) {
      throw new Refusal("The output " + output.path() + " is a file. Give a new or empty folder.");
    }
    OwningTables.checkAround(output);
    return output;
  }

  private static boolean readsBucketsFromNames(Settings settings) {
    String value = settings.tableOptions().getOrDefault(BUCKETED, "true").strip();
    if (!value.matches("(?i)true|false")) {
      throw new Refusal(
          "The table option bucketed is '%s', and must be true or false.".formatted(value));
    }
    return Boolean.parseBoolean(value);
  }
}

package dev.screed.directory.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.config.GroupFilter;
import dev.screed.directory.schema.DataType.Struct;
import dev.screed.directory.swap.FileStamp;
import dev.screed.directory.swap.SwapFolder;
import dev.screed.directory.swap.SwapRecord;
import dev.screed.io.ParallelRequests;
import dev.screed.io.Stores;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What an output folder already holds. Nothing that is there is ever replaced. */
public final class ExistingCopy {
  static final ExistingCopy NONE = new ExistingCopy();

  private final Map<String, List<CopyReceipt>> receipts = new TreeMap<>();
  private final Map<String, Set<FileStamp>> copied = new HashMap<>();

  private ExistingCopy() {}

  /** Counts swaps that are decided as done. Refuses an output that is not a copy of this input. */
  static ExistingCopy read(SwapFolder output, SwapFolder root) throws IOException {
    return of(ListedFolder.tree(output, GroupFilter.ALL), root);
  }

  /** The same for some folders only. */
  static ExistingCopy read(SwapFolder output, SwapFolder root, List<String> folders)
      throws IOException {
    return of(
        ParallelRequests.map(folders, name -> ListedFolder.of(output, FolderPartition.of(name))),
        root);
  }

  private static ExistingCopy of(List<ListedFolder> tree, SwapFolder root) throws IOException {
    String source = Stores.canonical(root.path().toString());
    List<List<CopyReceipt>> found =
        ParallelRequests.map(tree, listed -> checkedReceipts(listed, source));
    ExistingCopy copy = new ExistingCopy();
    for (int i = 0; i < tree.size(); i++) {
      String folder = tree.get(i).place().relative();
      copy.receipts.put(folder, found.get(i));
      Set<FileStamp> inputs = copy.copied.computeIfAbsent(folder, same -> new HashSet<>());
      found.get(i).forEach(receipt -> inputs.addAll(receipt.inputs()));
    }
    return copy;
  }

  public static String fingerprint(Struct schema) {
    return UUID.nameUUIDFromBytes(schema.toString().getBytes(UTF_8)).toString();
  }

  /** Takes an example partition for each schema of a copy. */
  public static List<String> warningsAbout(Map<String, String> partitionsBySchema) {
    List<String> examples = partitionsBySchema.values().stream().distinct().limit(2).toList();
    return partitionsBySchema.size() < 2
        ? List.of()
        : List.of(
            "The output has %d different schemas, such as those of '%s'. Have readers merge schemas by name."
                .formatted(partitionsBySchema.size(), String.join("' and '", examples)));
  }

  public boolean hasBegun(FolderPartition place) {
    return !receipts.getOrDefault(place.relative(), List.of()).isEmpty();
  }

  boolean holds(FolderPartition place, FileStamp input) {
    return copied.getOrDefault(place.relative(), Set.of()).contains(input);
  }

  /**
   * Once a copied file is gone or changed, its rows may be in any new file, as after a compaction.
   */
  void checkCanAdd(List<DirectoryScan.Entry> files, List<ListedFolder> input) {
    Set<FolderPartition> growing =
        files.stream().map(DirectoryScan.Entry::place).collect(Collectors.toSet());
    for (ListedFolder listed : input) {
      Set<FileStamp> gone = new HashSet<>(copied.getOrDefault(listed.place().relative(), Set.of()));
      listed.visibleFiles().forEach(gone::remove);
      if (growing.contains(listed.place()) && !gone.isEmpty()) {
        throw new Refusal(
            "%s has changed or gone since it was copied, so the new files beside it may repeat its rows. Remove that folder's copy from the output, or choose a new withOutput()."
                .formatted(listed.folder().resolve(gone.iterator().next().name())));
      }
    }
  }

  /** The format that the setting or an earlier run has chosen. */
  Optional<DataFormat> format(@Nullable DataFormat asked) {
    Optional<DataFormat> earlier =
        receipts.values().stream().flatMap(List::stream).map(CopyReceipt::format).findFirst();
    if (asked != null && earlier.isPresent() && earlier.get() != asked) {
      throw new Refusal(
          "The output already holds a copy in %s. Leave out withOutputFormat(%s), or choose a new withOutput()."
              .formatted(earlier.get().label(), asked.label()));
    }
    return earlier.or(() -> Optional.ofNullable(asked));
  }

  public Map<String, String> partitionsBySchema() {
    Map<String, String> partitions = new LinkedHashMap<>();
    for (var folder : receipts.entrySet()) {
      String partition = FolderPartition.of(folder.getKey()).partition();
      folder.getValue().forEach(receipt -> partitions.putIfAbsent(receipt.schema(), partition));
    }
    return partitions;
  }

  private static List<CopyReceipt> checkedReceipts(ListedFolder listed, String source)
      throws IOException {
    SwapFolder folder = listed.folder();
    Set<String> present = new TreeSet<>();
    listed.visibleFiles().forEach(file -> present.add(file.name()));
    List<String> names =
        new ArrayList<>(listed.entries().keySet().stream().filter(CopyReceipt::isReceipt).toList());
    for (SwapRecord swap : listed.committedSwaps()) {
      for (SwapRecord.Output output : swap.publish()) {
        if (!CopyReceipt.isReceipt(output.name())) {
          present.add(output.name());
        } else if (!names.contains(output.name())) {
          names.add(output.staged());
        }
      }
    }
    List<CopyReceipt> receipts = new ArrayList<>();
    for (String name : names) {
      folder.read(name, CopyReceipt.class).ifPresent(receipts::add);
    }
    for (CopyReceipt receipt : receipts) {
      if (!receipt.source().equals(source)) {
        throw new Refusal(
            "The output %s holds a copy of another directory, %s. Choose a new or empty folder."
                .formatted(folder.path(), receipt.source()));
      }
      for (String output : receipt.outputs()) {
        if (!present.remove(output)) {
          throw new Refusal(
              "%s is missing from an earlier copy. Remove that whole folder, hidden files too, to have it copied again."
                  .formatted(folder.resolve(output)));
        }
      }
    }
    if (!present.isEmpty()) {
      throw new Refusal(
          "The output already holds %s, which is not part of a copy of this directory. Choose a new or empty folder."
              .formatted(folder.resolve(present.iterator().next())));
    }
    return receipts;
  }
}

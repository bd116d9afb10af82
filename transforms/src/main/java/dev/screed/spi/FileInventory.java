package dev.screed.spi;

import dev.screed.serde.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What lies under a table, and what the table refers to. Orphans are the difference, taken by file
 * name, so that no spelling of a folder or a store can hide a live file. Several threads call it at
 * once.
 *
 * <p>A table's references have two levels: its roots, such as snapshots, and the manifests that
 * those name. What either has to say never changes. If its file is gone, reading it must throw
 * {@link FileNotFoundException}, at any depth of causes, and must never pass for empty.
 */
public interface FileInventory {
  /**
   * A root or a manifest.
   *
   * @param id equal for two references only if they lead to the same files
   * @param payload what the kind needs to read it on another worker
   */
  record Reference(String id, Bytes payload) {}

  /**
   * The table at one moment.
   *
   * @param files those that it needs beside the ones that its roots lead to
   */
  record Roots(List<Reference> references, List<String> files, List<StreamingWriter> writers) {}

  /** What a review of the signs adds to the roots. */
  record Doubts(List<Reference> references, List<String> files, List<String> warnings) {
    public static final Doubts NONE = new Doubts(List.of(), List.of(), List.of());
  }

  /** Takes the files that a root or a manifest refers to. */
  interface Reached {
    /** One that must exist. If the listing should have it and does not, nothing is deleted. */
    void required(String location);

    /** One that is kept if it exists. Its name alone will do. */
    void optional(String location);
  }

  /** What a file may be, judged by its path alone. */
  enum Role {
    /** Of a kind that the format writes, in a place where it writes them. */
    OWN,
    /** As {@link #OWN}, and it is also handed to {@link #review}. */
    SIGN,
    /** Never deleted, and named to the user unless the table refers to it. */
    STRANGER,
    /** Never deleted, and not worth a word. */
    KEPT
  }

  /** A warning that says why this table's orphans are to be left alone. */
  Optional<String> objection();

  /** The table's own folder, with no slash at its end. Nothing outside it is listed or deleted. */
  String root();

  /**
   * Lists one folder. The files of its subfolders are either listed too, or left to later calls by
   * handing those subfolders on. Each location starts with the given one and a slash.
   */
  void list(String folder, Consumer<ListedFile> files, Consumer<String> subfolders)
      throws IOException;

  /**
   * Takes a path below {@link #root}, such as {@code data/a.parquet}.
   *
   * @throws Failure if the path shows that the folder is not this table's alone
   */
  Role roleOf(String path);

  /** Asks the catalog anew, and never a cache. */
  Roots roots() throws IOException;

  /** {@code manifests} takes an id, and a way to make the payload if that id is new. */
  void readRoot(Reference root, Reached files, BiConsumer<String, Supplier<Bytes>> manifests)
      throws IOException;

  void readManifest(Reference manifest, Reached files) throws IOException;

  /**
   * Looks at the files that were listed as signs, after the listing and before the last call of
   * {@link #roots}.
   *
   * @throws Failure if they show that another table, or a later history, needs files here
   */
  default Doubts review(List<ListedFile> signs) throws IOException {
    return Doubts.NONE;
  }

  /** Deletes up to 1,000 files, and tells the tally of each. One that is gone counts as deleted. */
  void delete(List<ListedFile> files, DeletedFiles tally) throws IOException;
}

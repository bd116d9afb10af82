package dev.screed.benchmarks.tables;

import dev.screed.table.TableRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;

/**
 * A table that is kept aside, for work that deletes files. Its metadata names its files by their
 * whole paths, so it can be used only as a copy in the place where it was made.
 */
public record OriginalTable(String name) {
  /** The one file of an Iceberg table that is ever changed. */
  private static final String HINT = "version-hint.text";

  /** The table is made first, unless an earlier run finished it. */
  static OriginalTable cached(String name, TableFolder.Maker maker) throws Exception {
    OriginalTable table = new OriginalTable(name);
    if (!Files.exists(table.aside())) {
      System.err.println("Making " + TableFolder.path(name));
      maker.make(TableFolder.emptyFolder(name));
      table.setAside();
    }
    return table;
  }

  /** Makes what now lies in the table's place the original. */
  void setAside() throws IOException {
    FileUtil.fullyDelete(aside().toFile());
    Files.move(TableFolder.path(name), aside());
  }

  /** Undoes all changes to the copy. Its files are hard links, so they keep their times. */
  public TableRef freshCopy() throws IOException {
    mirror(aside(), TableFolder.path(name));
    return TableRef.path(TableFolder.path(name).toString());
  }

  private Path aside() {
    return TableFolder.path(name + ".original");
  }

  private static void mirror(Path original, Path copy) throws IOException {
    Set<String> extra = namesIn(Files.createDirectories(copy));
    for (String name : namesIn(original)) {
      Path from = original.resolve(name);
      Path to = copy.resolve(name);
      boolean present = extra.remove(name);
      if (Files.isDirectory(from)) {
        mirror(from, to);
      } else if (name.equals(HINT)) {
        Files.copy(
            from, to, StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
      } else if (!present) {
        Files.createLink(to, from);
      }
    }
    extra.forEach(name -> FileUtil.fullyDelete(copy.resolve(name).toFile()));
  }

  private static Set<String> namesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> file.getFileName().toString())
          .collect(Collectors.toCollection(HashSet::new));
    }
  }
}

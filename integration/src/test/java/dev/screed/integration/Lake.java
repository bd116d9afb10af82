package dev.screed.integration;

import dev.screed.contract.TableFixture;
import dev.screed.table.DataFormat;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A new database in a catalog, and the file that tells Screed about that catalog. */
interface Lake {
  Path file();

  String database();

  /** The folder that holds the database's files. */
  String location() throws Exception;

  /** An empty table, written and read by the format's own library. */
  TableFixture create(String name) throws Exception;

  /** A table with two files of ten rows in one partition. */
  default TableFixture filled(String name) throws Exception {
    TableFixture table = create(name);
    table.append("a", DataFormat.PARQUET, 10);
    table.append("a", DataFormat.PARQUET, 10);
    return table;
  }

  default TableRef ref(String name) {
    return TableRef.inCatalog(file().toString(), database() + "." + name);
  }

  static Path write(Path folder, String format, Map<String, String> keys) throws IOException {
    return Files.write(
        Files.createTempFile(folder, "catalog", ".properties"),
        Stream.concat(Stream.of("format=" + format), keys.entrySet().stream().map(Object::toString))
            .toList());
  }

  static Map<String, String> with(Map<String, String> keys, String... more) {
    Map<String, String> all = new HashMap<>(keys);
    Stream.of(more).map(entry -> entry.split("=", 2)).forEach(entry -> all.put(entry[0], entry[1]));
    return all;
  }
}

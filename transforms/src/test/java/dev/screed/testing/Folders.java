package dev.screed.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Looks at what is on disk. */
public final class Folders {
  private Folders() {}

  /** Every file below a folder, with its size. Hadoop's checksum files are left out. */
  public static Map<Path, Long> contents(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(file -> Files.isRegularFile(file) && !file.toString().endsWith(".crc"))
          .collect(Collectors.toMap(Function.identity(), file -> file.toFile().length()));
    }
  }
}

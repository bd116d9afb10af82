package dev.screed.io;

import dev.screed.error.Failure;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells from a path that a folder holds a table. */
public final class OtherTables {
  private static final Pattern PAIMON = Pattern.compile("(^|/)schema/schema-\\d+$");

  private OtherTables() {}

  /** The format of the table that a file at this relative path belongs to, if the path shows it. */
  public static Optional<String> formatShownBy(String path) {
    String rooted = "/" + path;
    if (path.endsWith(".metadata.json") || path.endsWith(".metadata.json.gz")) {
      return Optional.of("Iceberg");
    } else if (rooted.contains("/_delta_log/")) {
      return Optional.of("Delta Lake");
    } else if (rooted.contains("/.hoodie/")) {
      return Optional.of("Hudi");
    }
    return Optional.of("Paimon")
        .filter(format -> rooted.contains("/schema/") && PAIMON.matcher(path).find());
  }

  public static Failure sharing(String root, String path, String format) {
    return new Failure(
        "%s/%s belongs to another table, of %s, whose files cannot be told from orphans. Give each table a folder of its own, or remove the other one's metadata if it is dead."
            .formatted(root, path, format));
  }
}

package dev.screed.table;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Names a table to compact.
 *
 * @param name a path or URI, or {@code db.name} within the catalog
 * @param catalog the location of a catalog file, or null for a table given by path
 */
public record TableRef(String name, @Nullable String catalog) implements Serializable {
  public TableRef {
    if (name.isBlank()) {
      throw new IllegalArgumentException("A table's name or path must not be blank.");
    }
  }

  /** The table or directory at a path or URI. Its kind is detected. */
  public static TableRef path(String location) {
    return new TableRef(location, null);
  }

  /**
   * The table {@code db.name} of the catalog that a properties file describes, or all that match a
   * pattern such as {@code db.events_*} or {@code *.*}.
   */
  public static TableRef inCatalog(String catalogFile, String name) {
    return new TableRef(name, catalogFile);
  }
}

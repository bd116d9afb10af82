package dev.screed.spi;

import dev.screed.config.Settings;
import dev.screed.config.TablePattern;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.io.IOException;

/**
 * A kind of table, found through {@link java.util.ServiceLoader}. An implementation must load
 * without its table library, so that a user can leave that library out.
 */
public interface TableKind {
  /** The name in reports and in catalog files. */
  String name();

  boolean recognizes(TableRef table) throws IOException;

  /** Whether it can write a compacted copy to {@link Settings#output}. */
  default boolean writesCopies() {
    return false;
  }

  /** Whether this kind is asked only after all others have said no. */
  default boolean isLastResort() {
    return false;
  }

  /**
   * Pins the table's current state. Writes nothing.
   *
   * @throws Refusal if the table cannot be compacted safely with these settings
   */
  TablePin pin(TableRef table, Settings settings) throws IOException;

  /** Lists a catalog that this kind recognizes, as far as the pattern reaches. */
  default DatabaseMembers members(String catalogFile, TablePattern pattern) {
    throw new IllegalStateException("This table kind has no catalogs.");
  }

  /** Opens the table again on a worker, as it was when pinned. */
  TableSession connect(PinnedTable table, Settings settings) throws IOException;
}

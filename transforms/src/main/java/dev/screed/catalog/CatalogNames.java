package dev.screed.catalog;

import dev.screed.config.NearestName;
import dev.screed.spi.PassedOver;
import dev.screed.table.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;

/**
 * Refuses a name that a catalog lacks, and suggests the one that the user may have meant.
 *
 * @param catalog the catalog, as the subject of a sentence
 * @param locatedBy what in the catalog file may be wrong, if the name is right
 */
public record CatalogNames(
    String catalog, String locatedBy, Callable<List<String>> databases, Tables tables) {
  /** Lists the simple names of a database's tables. */
  public interface Tables {
    List<String> of(String database) throws Exception;
  }

  public Refusal noDatabase(String database) throws Exception {
    return new Refusal(
        "%s has no database %s.%s Check that name, and %s in that file."
            .formatted(catalog, database, NearestName.hint(database, databases.call()), locatedBy));
  }

  /** {@code missing} is the table as the message names it. */
  public Refusal noTable(String missing, String database, String table, Exception cause) {
    String advice =
        nearest(database, table)
            .map(name -> "Did you mean " + name + "?")
            .orElse("Check the table's name, and " + locatedBy + " in that file.");
    // A catalog may list what it will not load as this format, or drop a table after listing it.
    PassedOver absent = new PassedOver(PassedOver.Why.OTHER_FORMAT);
    absent.initCause(cause);
    return new Refusal("%s has no %s. %s".formatted(catalog, missing, advice), absent);
  }

  private Optional<String> nearest(String database, String table) {
    try {
      List<String> all = databases.call();
      String near =
          all.contains(database) ? database : NearestName.among(database, all).orElse(database);
      return NearestName.among(table, tables.of(near)).map(name -> near + "." + name);
    } catch (Exception e) {
      // The database is missing too, or the user may not list it.
      return Optional.empty();
    }
  }
}

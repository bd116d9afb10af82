package dev.screed.config;

import dev.screed.table.TableRef;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Full table names, in which a star stands for any characters, dots included. */
public final class TablePattern {
  private final String text;
  private final Pattern names;

  public TablePattern(String text) {
    this.text = text;
    this.names =
        Pattern.compile(
            Stream.of(text.split("\\*+", -1)).map(Pattern::quote).collect(Collectors.joining(".*")),
            Pattern.DOTALL);
  }

  /** A path may have a star in its name. */
  public static boolean isGivenBy(TableRef table) {
    return table.catalog() != null && table.name().contains("*");
  }

  public boolean matches(String table) {
    return names.matcher(table).matches();
  }

  /** The namespace in or below which all matches lie. It is empty for the whole catalog. */
  public String namespace() {
    return text.substring(0, Math.max(0, fixedStart().lastIndexOf('.')));
  }

  /** Whether a match could lie in or below this namespace. */
  public boolean mayReach(String namespace) {
    String start = namespace + ".";
    return start.startsWith(fixedStart()) || fixedStart().startsWith(start);
  }

  private String fixedStart() {
    return text.split("\\*", -1)[0];
  }

  @Override
  public String toString() {
    return text;
  }
}

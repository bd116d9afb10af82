package dev.screed.config;

import static java.util.Objects.requireNonNullElse;

import dev.screed.table.Refusal;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a run is asked to order the rows that it rewrites.
 *
 * @param property the table property that asks, or null if the run does
 */
public record RequestedOrder(Kind kind, List<Column> columns, @Nullable String property)
    implements Serializable {
  public static final RequestedOrder DECLARED = new RequestedOrder(Kind.DECLARED, List.of());

  private static final Pattern ENTRY =
      Pattern.compile(
          "(?:`(?<quoted>.+)`|(?<name>.+?))(?:\\s+(?<direction>asc|desc))?(?:\\s+nulls\\s+(?<nulls>first|last))?",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  public RequestedOrder(Kind kind, List<Column> columns) {
    this(kind, columns, null);
  }

  public RequestedOrder askedBy(String property) {
    return new RequestedOrder(kind, columns, property);
  }

  /** Where the order comes from. */
  public enum Kind {
    /** The table's own, if it has one. */
    DECLARED,
    NONE,
    SORT,
    Z_ORDER
  }

  /** A column by name, with dots between a struct and its field. */
  public record Column(String name, boolean descending, boolean nullsFirst)
      implements Serializable {}

  /** Reads entries like {@code a}, {@code b desc} and {@code c nulls last}, or a lone "none". */
  public static RequestedOrder sortBy(List<String> entries) {
    if (entries.stream().noneMatch(entry -> entry.strip().equalsIgnoreCase("none"))) {
      return new RequestedOrder(Kind.SORT, parse(entries, "withSortBy()"));
    } else if (entries.size() > 1) {
      throw new Refusal(
          "withSortBy() takes either none or columns. A column that is called none goes in"
              + " backticks.");
    }
    return new RequestedOrder(Kind.NONE, List.of());
  }

  public static RequestedOrder zOrderBy(List<String> entries) {
    List<Column> columns = parse(entries, "withZOrderBy()");
    if (columns.stream().anyMatch(column -> column.descending || !column.nullsFirst)) {
      throw new Refusal("withZOrderBy() has no direction. Give only the columns' names.");
    }
    return new RequestedOrder(Kind.Z_ORDER, columns);
  }

  /** Whether the run names columns of its own. */
  public boolean isGiven() {
    return !columns.isEmpty();
  }

  /** The setting that asks for this, for messages. */
  public String setting() {
    return requireNonNullElse(property, kind == Kind.Z_ORDER ? "withZOrderBy()" : "withSortBy()");
  }

  private static List<Column> parse(List<String> entries, String setting) {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (String entry : entries.isEmpty() ? List.of("") : entries) {
      Matcher parts = ENTRY.matcher(entry.strip());
      if (!parts.matches()) {
        throw new Refusal(setting + " lacks a column's name. Give columns such as a,b.");
      }
      String name = requireNonNullElse(parts.group("quoted"), parts.group("name"));
      boolean descending = "desc".equalsIgnoreCase(parts.group("direction"));
      String nulls = parts.group("nulls");
      boolean nullsFirst = nulls == null ? !descending : nulls.equalsIgnoreCase("first");
      if (columns.put(name, new Column(name, descending, nullsFirst)) != null) {
        throw new Refusal(setting + " names " + name + " twice. Give each column once.");
      }
    }
    return List.copyOf(columns.values());
  }
}

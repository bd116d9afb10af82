package dev.screed.pipeline.console;

import static dev.screed.pipeline.console.Terminal.Style.BAD;
import static dev.screed.pipeline.console.Terminal.Style.FAINT;
import static dev.screed.pipeline.console.Terminal.Style.PLAIN;
import static dev.screed.pipeline.console.Terminal.Style.STRONG;
import static java.util.Objects.requireNonNullElse;

import dev.screed.report.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The figures of {@code --health}, in 100 columns and in the report's order. */
final class HealthTable {
  private static final int WIDTH = 100;
  private static final int SCREENFUL = 40;
  private static final String NONE = "-";

  private record Shape(Report.Files files, Report.Health health) {}

  /** Its cell is of one table, or of them all. */
  private record Column(String top, String bottom, Function<List<Shape>, String> cell) {}

  private static final List<Column> COLUMNS =
      List.of(
          counts("data", "files", shape -> shape.files.files()),
          bytes("total", "size", shape -> shape.files.bytes()),
          new Column("mean", "size", HealthTable::meanSize),
          counts("Avro", "files", shape -> shape.files.avroFiles()),
          counts("delete", "files", shape -> shape.health.deleteFiles()),
          new Column("rows", "deleted", HealthTable::deletedShare),
          new Column("sorted", "runs", HealthTable::sortedRuns),
          counts("mani-", "fests", shape -> shape.health.manifests()),
          counts("snap-", "shots", shape -> shape.health.snapshots()),
          bytes("expiry", "frees", shape -> requireNonNullElse(shape.health.expirableBytes(), 0L)),
          bytes("a run", "reads", shape -> shape.health.workBytes()),
          new Column("and", "takes", all -> time(sum(all, shape -> shape.health.workMicros()))));

  private final Terminal out;
  private final List<Report.TableRow> tables;
  private final List<Report.TableRow> shown;
  private final List<Shape> all;
  private final List<Column> columns;
  private final List<Integer> widths = new ArrayList<>();
  private final int nameWidth;

  /** Unless it is {@code whole}, it stops before the worst tables have scrolled away. */
  HealthTable(Report report, Terminal out, boolean whole) {
    this.out = out;
    tables = report.tables();
    shown = tables.stream().limit(whole ? tables.size() : SCREENFUL).toList();
    all = tables.stream().flatMap(table -> shape(table).stream()).toList();
    // A column in which no table has anything gives its room to the names.
    columns = COLUMNS.stream().filter(column -> !column.cell.apply(all).equals(NONE)).toList();
    List<Integer> tight = columns.stream().map(this::width).toList();
    int figures = tight.stream().mapToInt(width -> width).sum();
    int longest =
        Stream.concat(shown.stream().map(Report.TableRow::table), Stream.of(totalName()))
            .mapToInt(String::length)
            .max()
            .orElseThrow();
    int gap = longest + figures + 2 * columns.size() <= WIDTH ? 2 : 1;
    tight.forEach(width -> widths.add(width + gap));
    nameWidth = Math.min(longest, WIDTH - figures - gap * columns.size());
  }

  void print() {
    for (int index = 0; index < shown.size(); index++) {
      if (index % SCREENFUL == 0) {
        heading(index > 0);
      }
      Report.TableRow table = shown.get(index);
      if (table.status().exitCode() != 0 || shape(table).isEmpty()) {
        out.line(
            PLAIN.of(StringUtils.rightPad(table.table(), nameWidth) + "  "),
            BAD.of(table.status().exitCode() == 0 ? "not read" : table.status().label()));
      } else {
        row(PLAIN, table.table(), column -> column.cell.apply(shape(table)));
      }
    }
    if (shown.size() < tables.size()) {
      String more = HumanText.count(tables.size() - shown.size(), "more table");
      out.line(FAINT.of("and " + more + "; --verbose lists them all"));
    }
    if (all.size() > 1) {
      row(STRONG, totalName(), column -> column.cell.apply(all));
    }
    out.line("");
  }

  private String totalName() {
    return String.format(Locale.ROOT, "all %,d", all.size());
  }

  private void heading(boolean again) {
    if (again) {
      out.line("");
    }
    row(FAINT, "", Column::top);
    row(FAINT, "table", Column::bottom);
  }

  /** A name is never cut. One that is too long has a line to itself. */
  private void row(Terminal.Style style, String name, Function<Column, String> cell) {
    boolean fits = name.length() <= nameWidth;
    if (!fits) {
      out.line(style.of(name));
    }
    StringBuilder line = new StringBuilder(StringUtils.rightPad(fits ? name : "", nameWidth));
    IntStream.range(0, columns.size())
        .forEach(
            at -> line.append(StringUtils.leftPad(cell.apply(columns.get(at)), widths.get(at))));
    out.line(style.of(line.toString()));
  }

  private int width(Column column) {
    return Stream.concat(
            Stream.of(column.top, column.bottom, column.cell.apply(all)),
            shown.stream().map(table -> column.cell.apply(shape(table))))
        .mapToInt(String::length)
        .max()
        .orElseThrow();
  }

  private static List<Shape> shape(Report.TableRow table) {
    Report.Health health = table.healthBefore();
    return health == null ? List.of() : List.of(new Shape(table.before(), health));
  }

  private static Column counts(String top, String bottom, ToLongFunction<Shape> figure) {
    return new Column(top, bottom, shapes -> number(sum(shapes, figure)));
  }

  private static Column bytes(String top, String bottom, ToLongFunction<Shape> figure) {
    return new Column(top, bottom, shapes -> size(sum(shapes, figure)));
  }

  private static long sum(List<Shape> shapes, ToLongFunction<Shape> figure) {
    return shapes.stream().mapToLong(figure).sum();
  }

  private static String meanSize(List<Shape> shapes) {
    long files = sum(shapes, shape -> shape.files.files());
    return size(sum(shapes, shape -> shape.files.bytes()) / Math.max(1, files));
  }

  private static String deletedShare(List<Shape> shapes) {
    long deleted = sum(shapes, shape -> shape.health.deletedRows());
    double percent = 100.0 * deleted / Math.max(1, sum(shapes, shape -> shape.health.rows()));
    return deleted == 0 ? NONE : percent < 1 ? "<1%" : Math.min(100, Math.round(percent)) + "%";
  }

  private static String sortedRuns(List<Shape> shapes) {
    return number(shapes.stream().mapToLong(shape -> shape.health.sortedRuns()).max().orElse(0));
  }

  private static String number(long number) {
    if (number < 10_000) {
      return number == 0 ? NONE : Long.toString(number);
    }
    return scaled(number, 1000, List.of("", "k", "M", "G"));
  }

  private static String size(long bytes) {
    return bytes == 0 ? NONE : scaled(bytes, 1024, List.of("B", "KB", "MB", "GB", "TB", "PB"));
  }

  private static String time(long micros) {
    if (micros < 1_000_000) {
      return micros == 0 ? NONE : "<1s";
    }
    double seconds = micros / 1e6;
    if (seconds < 100) {
      return Math.round(seconds) + "s";
    }
    return seconds < 6000 ? Math.round(seconds / 60) + "min" : digits(seconds / 3600) + "h";
  }

  private static String scaled(long number, int step, List<String> units) {
    double value = (double) number;
    int unit = 0;
    for (; value >= 999.5 && unit < units.size() - 1; unit++) {
      value /= step;
    }
    return (unit == 0 ? Long.toString(number) : digits(value)) + units.get(unit);
  }

  private static String digits(double value) {
    return String.format(Locale.ROOT, value < 9.95 ? "%.1f" : "%.0f", value);
  }
}

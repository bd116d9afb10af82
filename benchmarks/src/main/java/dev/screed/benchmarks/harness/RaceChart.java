package dev.screed.benchmarks.harness;

import java.util.Locale;
import java.util.Map;

/** Draws each table's wall times as bars, scaled to its slowest contender. */
public final class RaceChart {
  private static final int LABELS = 230;
  private static final int LONGEST_BAR = 380;
  private static final int LINE = 17;

  private final StringBuilder shapes = new StringBuilder();
  private int top = 10;

  public void add(Course course, Map<Contender, Finish> results) {
    double slowest = results.values().stream().mapToDouble(Finish::seconds).max().orElseThrow();
    text(10, "font-weight='bold'", course.name());
    results.forEach(
        (contender, result) -> {
          int width = (int) Math.round(LONGEST_BAR * result.seconds() / slowest);
          String colour =
              switch (contender) {
                case SCREED -> "#1a66c9";
                case SCREED_ON_FLINK -> "#8fb8ec";
                case SPARK, DUCKDB, PAIMON, BASELINE -> "#9aa0a6";
              };
          text(LABELS - 8, "text-anchor='end'", contender.label());
          shapes.append(
              "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>\n"
                  .formatted(LABELS, top, width, LINE - 3, colour));
          text(LABELS + width + 6, "", String.format(Locale.ROOT, "%.1f s", result.seconds()));
          top += LINE;
        });
    top += LINE / 2;
  }

  public String svg() {
    return """
    <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>
    <rect width='100%%' height='100%%' fill='white'/>
    %s</svg>
    """
        .formatted(LABELS + LONGEST_BAR + 70, top, shapes);
  }

  private void text(int left, String style, String words) {
    shapes.append(
        "<text x='%d' y='%d' %s>%s</text>\n".formatted(left, top + LINE - 6, style, words));
  }
}

package dev.screed.pipeline.metrics;

import dev.screed.error.Secrets;
import java.math.BigDecimal;
import java.util.Map;
import java.util.regex.Pattern;

/** Prometheus's text format. All of Screed's metrics are gauges, since a file tells of one run. */
final class MetricsText {
  /** A port is no password. */
  private static final Pattern PASSWORD = Pattern.compile("(://[^/:@]*:)(?!\\d+/)[^@]*@");

  private static final Pattern PARAMETER = Pattern.compile("([?&][^=&/]+=)[^&]*");

  private final StringBuilder text = new StringBuilder("# Screed metrics, version 1\n");

  /** Takes each sample under its labels, as {@link #label} writes them. */
  void gauge(String name, String help, Map<String, ? extends Number> samples) {
    if (samples.isEmpty()) {
      return;
    }
    text.append("# HELP %s %s\n# TYPE %1$s gauge\n".formatted(name, help));
    samples.forEach(
        (labels, value) ->
            text.append(name)
                .append(labels.isEmpty() ? " " : "{" + labels + "} ")
                .append(new BigDecimal(value.toString()).stripTrailingZeros().toPlainString())
                .append('\n'));
  }

  void gauge(String name, String help, Number value) {
    gauge(name, help, Map.of("", value));
  }

  static String label(String name, String value) {
    String escaped = value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    return name + "=\"" + escaped + "\"";
  }

  static String unescape(String value) {
    StringBuilder plain = new StringBuilder();
    for (int at = 0; at < value.length(); at++) {
      boolean escaped = value.charAt(at) == '\\' && at + 1 < value.length();
      char next = value.charAt(escaped ? ++at : at);
      plain.append(escaped && next == 'n' ? '\n' : next);
    }
    return plain.toString();
  }

  /** Only a URI is changed: a password that happens to be a database's name must not rename it. */
  static String withoutSecrets(String table) {
    if (!table.contains("://")) {
      return table;
    }
    String hidden = PASSWORD.matcher(table).replaceFirst("$1***@");
    return Secrets.hide(PARAMETER.matcher(hidden).replaceAll("$1***"));
  }

  @Override
  public String toString() {
    return text.toString();
  }
}

package dev.screed.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.table.Failure;
import dev.screed.table.Refusal;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A properties file that describes a catalog: {@code format}, then that library's own keys.
 *
 * @param properties with secrets resolved, so never to be logged or sent to another process
 */
public record CatalogFile(String format, Map<String, String> properties) {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):([^}]+)}");
  private static final Pattern ENTRY = Pattern.compile("([^=:\\s]+)\\s*[=:]\\s*(.*)");

  /**
   * Reads the file. A backslash is an ordinary character, so that Windows paths need no escapes.
   */
  public static CatalogFile read(String location) {
    Map<String, String> properties = new HashMap<>();
    List<String> lines = text(location, "catalog file").lines().map(String::strip).toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      if (line.isEmpty() || line.startsWith("#") || line.startsWith("!")) {
        continue;
      }
      Matcher entry = ENTRY.matcher(line);
      if (!entry.matches()) {
        throw new Refusal(
            "Line %d of the catalog file %s is not key=value.".formatted(i + 1, location));
      }
      properties.put(entry.group(1), resolve(entry.group(2)));
    }
    String format = properties.remove("format");
    if (format == null) {
      throw new Refusal(
          "The catalog file %s does not say its format. Add a line such as format=iceberg."
              .formatted(location));
    }
    return new CatalogFile(format.toLowerCase(Locale.ROOT), properties);
  }

  @Override
  public String toString() {
    return format + " catalog";
  }

  private static String resolve(String value) {
    return REFERENCE
        .matcher(value)
        .replaceAll(
            reference -> Matcher.quoteReplacement(secret(reference.group(1), reference.group(2))));
  }

  private static String secret(String source, String name) {
    String value = source.equals("env") ? System.getenv(name) : text(name, "secret file").strip();
    if (value == null) {
      throw new Refusal(
          "The catalog file uses the environment variable %s, which is not set. Set it on every worker."
              .formatted(name));
    }
    return value;
  }

  private static String text(String location, String what) {
    try {
      byte[] bytes = Stores.read(location);
      boolean utf16 = bytes.length > 1 && (bytes[0] & 0xFE) == 0xFE && (bytes[1] & 0xFE) == 0xFE;
      String text = new String(bytes, utf16 ? StandardCharsets.UTF_16 : UTF_8);
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (IOException e) {
      throw new Refusal(
          "Cannot read the %s %s: %s".formatted(what, location, Failure.describe(e)), e);
    }
  }
}

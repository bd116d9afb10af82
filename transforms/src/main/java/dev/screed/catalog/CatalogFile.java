package dev.screed.catalog;

import dev.screed.error.Failure;
import dev.screed.io.HadoopSettings;
import dev.screed.table.Refusal;
import java.io.IOException;
import java.sql.Driver;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.conf.Configuration;

/**
 * A properties file that describes a catalog: {@code format}, then that library's own keys.
 *
 * @param properties with secrets resolved, so never to be logged or sent to another process
 */
public record CatalogFile(String location, String format, Map<String, String> properties) {
  private static final Pattern SPARK_KEY =
      Pattern.compile("spark\\.sql\\.catalog\\.([^.]+)(?:\\.(.+))?");

  /** The JDK looks for drivers once, and on a cluster that may have been for another job. */
  private static final class Drivers {
    private static boolean registered;

    static synchronized void register() {
      if (!registered) {
        ServiceLoader.load(Driver.class, CatalogFile.class.getClassLoader()).forEach(driver -> {});
        registered = true;
      }
    }
  }

  /** Reads the file and its secrets as they are now. */
  public static CatalogFile read(String location) {
    Map<String, String> properties = new HashMap<>();
    try {
      PropertiesText.parse(location).forEach((key, value) -> add(properties, key, value, location));
    } catch (IOException | IllegalArgumentException e) {
      throw unreadable("catalog file", location, e);
    }
    String format = properties.remove("format");
    if (format == null) {
      throw new Refusal(
          "The catalog file %s does not say its format. Add a line such as format=iceberg."
              .formatted(location));
    }
    CatalogSecrets.takeOutOfUri(properties, location);
    return new CatalogFile(location, format.toLowerCase(Locale.ROOT), properties);
  }

  /** The user's usual Hadoop configuration, with what this file adds. The caller may change it. */
  public Configuration hadoop() {
    return HadoopSettings.forCatalog(properties);
  }

  /**
   * Equal for two files that open the same catalog with the same secrets, and shows none of them.
   */
  public String fingerprint() {
    return DigestUtils.sha256Hex(format + new TreeMap<>(properties));
  }

  /** Talks to the catalog, and words whatever stops that for the user. */
  public <T> T ask(Callable<T> question) {
    try {
      if (properties.getOrDefault("uri", "").startsWith("jdbc:")) {
        Drivers.register();
      }
      return question.call();
    } catch (Refusal | Failure e) {
      throw e;
    } catch (Exception | LinkageError e) {
      throw CatalogErrors.explain(this, e);
    }
  }

  @Override
  public String toString() {
    return format + " catalog of " + location;
  }

  private static void add(
      Map<String, String> properties, String key, String value, String location) {
    Matcher spark = SPARK_KEY.matcher(key);
    if (!spark.matches()) {
      properties.put(
          key.replaceFirst("^spark\\.(?=hadoop\\.)", ""), CatalogSecrets.resolve(key, value));
      return;
    }
    String other = properties.put("name", spark.group(1));
    if (other != null && !other.equals(spark.group(1))) {
      throw new Refusal(
          "The catalog file %s describes two catalogs, %s and %s. Keep one."
              .formatted(location, other, spark.group(1)));
    }
    if (spark.group(2) != null) {
      properties.put(spark.group(2), CatalogSecrets.resolve(key, value));
    }
  }

  static Refusal unreadable(String what, String location, Exception cause) {
    return new Refusal(
        "Cannot read the %s %s: %s. Every worker must be able to read it."
            .formatted(what, location, Failure.describe(cause)),
        cause);
  }
}

package dev.screed.runners.spark;

import dev.screed.error.Failure;
import dev.screed.io.Stores;
import dev.screed.table.Refusal;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;

/** Makes a driver or an executor of {@code spark-submit} ready, before it touches a table. */
final class SubmittedJvm {
  /** The libraries that a row or a commit passes through. */
  private static final Pattern VITAL =
      Pattern.compile(
          "(dev/screed|org/apache/(avro|beam|hadoop|iceberg|orc|paimon|parquet)|com/github/luben"
              + "|io/airlift|net/jpountz|org/roaringbitmap|org/xerial/snappy)/.*\\.class");

  private static boolean prepared;

  private SubmittedJvm() {}

  static synchronized void prepare(SparkConf conf) {
    if (prepared) {
      return;
    }
    ClassLoader loader = SubmittedJvm.class.getClassLoader();
    if (Configuration.class.getClassLoader() != loader
        || !(loader instanceof URLClassLoader submitted)) {
      throw new Refusal(
          "Spark's own libraries come before those of Screed's jar, and their versions differ. Let"
              + " the jar choose its main class, and leave spark.executor.userClassPathFirst on.");
    }
    URL own = SubmittedJvm.class.getProtectionDomain().getCodeSource().getLocation();
    for (URL other : submitted.getURLs()) {
      refuseIfItClashes(fileOf(own), fileOf(other));
    }
    // The jar has a Hadoop of its own, which Spark does not configure.
    for (var setting : conf.getAllWithPrefix("spark.hadoop.")) {
      Stores.configuration().set(setting._1(), setting._2());
    }
    prepared = true;
  }

  /** An executor takes the submitted jars in no fixed order, so either copy of a class may win. */
  private static void refuseIfItClashes(File own, File other) {
    if (!other.isFile() || other.getName().equals(own.getName())) {
      return;
    }
    try (ZipFile ours = new ZipFile(own);
        ZipFile theirs = new ZipFile(other)) {
      Optional<String> shared =
          theirs.stream()
              .map(ZipEntry::getName)
              .filter(name -> VITAL.matcher(name).matches() && ours.getEntry(name) != null)
              .findFirst();
      if (shared.isPresent()) {
        throw new Refusal(
            "%s has %s, and so has %s. Another version of that library could change rows. Take the first jar out of --jars, --packages and spark.jars."
                .formatted(other.getName(), shared.get(), own.getName()));
      }
    } catch (IOException e) {
      throw unreadable(other, e);
    }
  }

  private static File fileOf(URL jar) {
    try {
      return new File(jar.toURI().getSchemeSpecificPart());
    } catch (URISyntaxException e) {
      throw unreadable(jar, e);
    }
  }

  private static Refusal unreadable(Object jar, Exception cause) {
    return new Refusal(
        "Cannot read the submitted jar %s: %s. Replace it, or leave it out."
            .formatted(jar, Failure.describe(cause)),
        cause);
  }
}

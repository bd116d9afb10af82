package dev.screed.iceberg.table;

import dev.screed.error.FailureCauses;
import dev.screed.spi.PassedOver;
import dev.screed.table.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.LocationUtil;

/**
 * Shows that Iceberg metadata is only a view of another format's table, as Paimon, Delta's UniForm
 * and XTable write them. That format would not see a commit, and expiry would delete its files.
 *
 * @param file relative to the {@code root} of the other format's table
 */
public record ForeignMetadata(String format, String root, String file) {
  private record Sign(String format, String file) {}

  private static final String PAIMON = "Paimon";

  /** Files, not folders: a catalog's file access cannot list, and an object store has none. */
  private static final List<Sign> SIGNS =
      List.of(
          new Sign(PAIMON, "schema/schema-0"),
          new Sign(PAIMON, "snapshot/LATEST"),
          new Sign("Delta Lake", "_delta_log/00000000000000000000.json"),
          new Sign("Delta Lake", "_delta_log/_last_checkpoint"),
          new Sign("Hudi", ".hoodie/hoodie.properties"));

  private static final Pattern PAIMON_DATA_FILE =
      Pattern.compile("(.+?)(/[^/]+=[^/]*)*/bucket-\\d+/[^/]+");

  static Optional<ForeignMetadata> of(Table table) {
    return at(table.location(), table.io())
        .or(() -> paimonRootElsewhere(table).flatMap(root -> at(root, table.io())));
  }

  public static Optional<ForeignMetadata> at(String location, FileIO io) {
    String root = LocationUtil.stripTrailingSlash(location);
    return SIGNS.stream()
        .filter(sign -> exists(root + "/" + sign.file, io))
        .findFirst()
        .map(sign -> new ForeignMetadata(sign.format, root, sign.file));
  }

  /** Throws if the table was found to be another format's. */
  public static void refuse(String name, Optional<ForeignMetadata> found) {
    if (found.isPresent()) {
      throw found.get().refusal(name);
    }
  }

  private Refusal refusal(String name) {
    String advice =
        format.equals(PAIMON)
            ? "Compact it as a Paimon table, by that path or through its Paimon catalog."
            : "Use its own engine's compaction.";
    return new Refusal(
        "%s is the Iceberg view of a %s table (%s has %s), and changing it as an Iceberg table would corrupt it. %s If the table was migrated to Iceberg for good, remove %s's old metadata first."
            .formatted(name, format, root, file, advice, format),
        new PassedOver(PassedOver.Why.OTHER_FORMAT));
  }

  /** A REST catalog gives Paimon's view a location of its own, so only the files lead to Paimon. */
  private static Optional<String> paimonRootElsewhere(Table table) {
    Snapshot snapshot = table.currentSnapshot();
    String list = snapshot == null ? null : snapshot.manifestListLocation();
    String folder = LocationUtil.stripTrailingSlash(table.location()) + "/";
    if (snapshot == null || list == null || list.startsWith(folder)) {
      return Optional.empty();
    }
    return snapshot.dataManifests(table.io()).stream()
        .flatMap(manifest -> firstFile(table, manifest))
        .findFirst()
        .map(PAIMON_DATA_FILE::matcher)
        .filter(Matcher::matches)
        .map(file -> file.group(1));
  }

  private static Stream<String> firstFile(Table table, ManifestFile manifest) {
    try (CloseableIterable<String> files =
        ManifestFiles.readPaths(manifest, table.io(), table.specs())) {
      return StreamSupport.stream(files.spliterator(), false).findFirst().stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean exists(String location, FileIO io) {
    try {
      return io.newInputFile(location).exists();
    } catch (RuntimeException e) {
      // S3 answers so for a missing file, to one who may not list the bucket.
      if (FailureCauses.areDenial(e)) {
        return false;
      }
      throw e;
    }
  }
}

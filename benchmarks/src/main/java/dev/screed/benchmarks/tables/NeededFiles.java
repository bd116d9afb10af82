package dev.screed.benchmarks.tables;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/** The files that a local Iceberg table needs, by Iceberg's own readers, as paths within it. */
public final class NeededFiles {
  private NeededFiles() {}

  public static Set<String> of(Table table) throws IOException {
    Set<String> files = of(table, table.snapshots());
    files.addAll(metadataFiles(table));
    files.add(within(table, ReachableFileUtil.versionHintLocation(table)));
    ReachableFileUtil.statisticsFilesLocations(table)
        .forEach(file -> files.add(within(table, file)));
    return files;
  }

  /** The manifest lists, manifests, data files and delete files of some snapshots. */
  public static Set<String> of(Table table, Iterable<Snapshot> snapshots) throws IOException {
    Set<String> files = new HashSet<>();
    for (Snapshot snapshot : snapshots) {
      files.add(within(table, snapshot.manifestListLocation()));
      for (ManifestFile manifest : snapshot.allManifests(table.io())) {
        if (files.add(within(table, manifest.path()))) {
          try (CloseableIterable<? extends ContentFile<?>> live = read(table, manifest)) {
            live.forEach(file -> files.add(within(table, file.location())));
          }
        }
      }
    }
    return files;
  }

  /** The current metadata file, and those in its log. */
  public static List<String> metadataFiles(Table table) {
    return ReachableFileUtil.metadataFileLocations(table, false).stream()
        .map(file -> within(table, file))
        .toList();
  }

  static String within(Table table, String location) {
    String root = table.location() + "/";
    int start = location.indexOf(root);
    if (start < 0) {
      throw new IllegalStateException(location + " lies outside " + root);
    }
    return location.substring(start + root.length());
  }

  private static CloseableIterable<? extends ContentFile<?>> read(
      Table table, ManifestFile manifest) {
    return manifest.content() == ManifestContent.DATA
        ? ManifestFiles.read(manifest, table.io(), table.specs()).select(List.of("file_path"))
        : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs());
  }
}

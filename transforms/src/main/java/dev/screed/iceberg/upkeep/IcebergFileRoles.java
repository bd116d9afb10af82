package dev.screed.iceberg.upkeep;

import dev.screed.iceberg.rewrite.IcebergRewriteSupport;
import dev.screed.io.OtherTables;
import dev.screed.spi.FileInventory.Role;
import dev.screed.spi.JournalStore;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;

/** Where under its folder an Iceberg table writes which kinds of file. */
final class IcebergFileRoles {
  private static final Pattern DATA =
      Pattern.compile(
          "\\.(parquet|orc|avro|puffin)|" + Pattern.quote(IcebergRewriteSupport.SORT_TRACE));
  private static final Pattern METADATA =
      Pattern.compile(".*(\\.(avro|stats|puffin)|-version-hint\\.temp)|partition-stats-.*");

  /** A partition's folder may start with an underscore too. */
  private static final Pattern HIDDEN = Pattern.compile("(^|/)[._][^/=]*(/|$)");

  private final String root;
  private final Set<String> dataFolders;
  private final Set<String> metadataFolders;

  IcebergFileRoles(String root, Map<String, String> properties) {
    this.root = root;
    this.dataFolders = folders("data/", properties.get(TableProperties.WRITE_DATA_LOCATION));
    this.metadataFolders =
        folders("metadata/", properties.get(TableProperties.WRITE_METADATA_LOCATION));
  }

  /** Relative, and with a slash at their end. One outside the table's folder may be shared. */
  private Set<String> folders(String usual, @Nullable String set) {
    String prefix = IcebergStore.pathOf(root) + "/";
    return Stream.concat(
            Stream.of(usual),
            Stream.ofNullable(set)
                .map(
                    location ->
                        IcebergStore.pathOf(LocationUtil.stripTrailingSlash(location)) + "/")
                .filter(path -> path.startsWith(prefix))
                .map(path -> path.substring(prefix.length())))
        .collect(Collectors.toSet());
  }

  /** As {@link FileInventory#roleOf}. */
  Role of(String path) {
    if (JournalStore.isEntry(path)) {
      return Role.OWN;
    }
    String name = MetadataHead.nameOf(path);
    boolean inMetadata = metadataFolders.contains(path.substring(0, path.length() - name.length()));
    if (inMetadata && MetadataLineage.isMetadata(name)) {
      return Role.SIGN;
    }
    Optional<String> other = OtherTables.formatShownBy(path);
    if (other.isPresent()) {
      throw OtherTables.sharing(root, path, other.get());
    } else if (name.equals("version-hint.text")
        || name.endsWith("_$folder$")
        || (name.startsWith(".") && name.endsWith(".crc"))) {
      return Role.KEPT;
    }
    boolean own = inMetadata ? METADATA.matcher(name).matches() : isData(path, name);
    return own && !isHidden(path) ? Role.OWN : Role.STRANGER;
  }

  private boolean isData(String path, String name) {
    return DATA.matcher(name.substring(Math.max(0, name.lastIndexOf('.')))).matches()
        && dataFolders.stream().anyMatch(path::startsWith);
  }

  private static boolean isHidden(String path) {
    boolean mayBe =
        path.startsWith(".") || path.startsWith("_") || path.contains("/.") || path.contains("/_");
    return mayBe && HIDDEN.matcher(path).find();
  }
}

package dev.screed.paimon.upkeep;

import dev.screed.io.OtherTables;
import dev.screed.spi.FileInventory.Role;
import dev.screed.spi.JournalStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.iceberg.IcebergOptions;
import org.apache.paimon.iceberg.IcebergOptions.StorageType;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.PartitionPathUtils;

/**
 * Tells by its path whether Paimon wrote a file, under any of the options that the table has had.
 */
final class PaimonFileRoles {
  private static final String UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
  private static final String UNIQUE = UUID + "-\\d+";
  private static final String BRANCH = "(?:branch/branch-[^/]+/)?";

  private static final Pattern HISTORY =
      Pattern.compile(
          BRANCH
              + "(?:(snapshot|changelog|schema)/\\1-\\d+|(?:snapshot|changelog)/(?:EARLIEST|LATEST)"
              + "|(tag|consumer|service)/\\2-[^/]+|tag/tag-success-file/[^/]+_SUCCESS)");

  /** Who wrote a postponed file. */
  private static final String WRITER = "-u-[^/]+-s-\\d+-w-";

  /** What a commit writes first, and then renames. */
  private static final String DRAFTS =
      BRANCH + "(?:snapshot|changelog|schema|tag|consumer|service)/\\.[^/]+\\." + UUID + "\\.tmp";

  private static final Pattern METADATA =
      Pattern.compile(
          "(?:manifest/(?:manifest|manifest-list|index-manifest)|index/index|statistics/stat)-"
              + UNIQUE
              + "(?:\\.avro\\.sidecar)?|"
              + DRAFTS);

  /** After the format, a file index or a lookup file adds an ending of its own. */
  private static final String DATA_ENDING =
      "(?:\\.\\w+)?\\.(?:parquet|orc|avro)(?:\\.index|\\.[^/]+\\.lookup)?|-\\d+\\.index";

  private final String root;
  private final Pattern data;
  private final boolean hasIcebergView;

  PaimonFileRoles(FileStoreTable table) throws IOException {
    List<CoreOptions> all = new ArrayList<>(List.of(table.coreOptions()));
    for (String branch : BranchHistory.branchesOf(table)) {
      for (TableSchema schema : table.schemaManager().copyWithBranch(branch).listAll()) {
        all.add(new CoreOptions(schema.options()));
      }
    }
    String prefixes =
        all.stream()
            .flatMap(options -> Stream.of(options.dataFilePrefix(), options.changelogFilePrefix()))
            .distinct()
            .map(Pattern::quote)
            .collect(Collectors.joining("|"));
    String partition =
        table.partitionKeys().stream()
            .map(key -> Pattern.quote(escaped(key)) + "=[^/]*/")
            .collect(Collectors.joining());
    this.root = table.location().toString();
    this.data =
        Pattern.compile(
            "%s%sbucket-(?:\\d+|postpone)/(?:(?:%s)(?:%s)?%s(?:%s)|index-%s)"
                .formatted(
                    dataFolder(table), partition, prefixes, WRITER, UNIQUE, DATA_ENDING, UNIQUE));
    this.hasIcebergView =
        all.stream()
            .map(options -> options.toConfiguration().get(IcebergOptions.METADATA_ICEBERG_STORAGE))
            .anyMatch(storage -> storage != StorageType.DISABLED);
  }

  /** A partition key as a folder spells it. */
  private static String escaped(String key) {
    String folder = PartitionPathUtils.generatePartitionPath(new LinkedHashMap<>(Map.of(key, "x")));
    return folder.substring(0, folder.indexOf('='));
  }

  /** A pattern, which nothing matches if the data lies outside the table's folder. */
  private static String dataFolder(FileStoreTable table) {
    String own = table.location() + "/";
    String data = table.store().pathFactory().dataFilePath() + "/";
    return data.startsWith(own) ? Pattern.quote(data.substring(own.length())) : "(?!)";
  }

  Role of(String path) {
    if (data.matcher(path).matches()
        || METADATA.matcher(path).matches()
        || JournalStore.isEntry(path)) {
      return Role.OWN;
    } else if (HISTORY.matcher(path).matches()
        || (hasIcebergView && path.matches("metadata/[^/]+"))) {
      return Role.KEPT;
    }
    Optional<String> other = OtherTables.formatShownBy(path);
    if (other.isPresent()) {
      throw OtherTables.sharing(root, path, other.get());
    }
    return Role.STRANGER;
  }
}

package dev.screed.paimon.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.config.InputLimits;
import dev.screed.error.Failure;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.io.InputStream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.TableType;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeRoot;
import org.jspecify.annotations.Nullable;

/** The kinds of Paimon table that Screed refuses. docs/paimon.md lists them. */
public final class UnsupportedTables {
  private UnsupportedTables() {}

  public static void checkSchema(TableRef ref, TableSchema schema) {
    InputLimits.<DataType>checkSchema(ref.name(), schema.logicalRowType(), FieldTypes::children);
    for (DataField field : schema.fields()) {
      if (!FieldTypes.allParts(field.type(), root -> root != DataTypeRoot.BLOB)) {
        throw refusal(
            ref, "has the blob column " + field.name() + ", whose values lie outside its rows");
      }
    }
    String cause = causeIn(new CoreOptions(schema.options()));
    if (cause != null) {
      throw refusal(ref, cause);
    }
  }

  private static @Nullable String causeIn(CoreOptions options) {
    if (options.type() != TableType.TABLE && options.type() != TableType.MATERIALIZED_TABLE) {
      return "is not a plain Paimon table (see its option 'type')";
    } else if (options.dataEvolutionEnabled()) {
      return "has data evolution (data-evolution.enabled), so the columns of one row span several"
          + " files";
    } else if (options.withVectorFormat()) {
      return "keeps vectors in files of their own (vector.file.format)";
    } else if (options.pkClusteringOverride()) {
      return "is not sorted by its primary key (pk-clustering-override)";
    } else if (options.isChainTable()) {
      return "is a chain table (chain-table.enabled), whose rows depend on other branches";
    } else if (options.toMap().keySet().stream()
        .anyMatch(key -> key.matches("pk-.*\\.index\\.columns"))) {
      return "has a primary-key index (pk-*.index.columns), which must be rebuilt with its files";
    } else if (options.snapshotSequenceOrdering()) {
      return "orders its rows by snapshot (sequence.snapshot-ordering), which Screed is not tested"
          + " with";
    } else if (options.queryAuthEnabled()) {
      return "lets its catalog hide rows and columns from readers (query-auth.enabled)";
    }
    return null;
  }

  public static void checkSnapshot(TableRef ref, FileStoreTable table, Snapshot snapshot)
      throws IOException {
    // The option manifest.format may be absent or changed; the file itself tells.
    Path list = table.store().pathFactory().toManifestListPath(snapshot.baseManifestList());
    try (InputStream in = table.fileIO().newInputStream(list)) {
      if (new String(in.readNBytes(3), UTF_8).equals("ORC")) {
        throw new Refusal(
            "%s has ORC manifests (manifest.format=orc), which Paimon 2.1 and so Screed cannot read. Compact it with the Paimon version that wrote it, or copy it to a table with Avro manifests."
                .formatted(ref.name()));
      }
    }
  }

  /**
   * Paimon takes a list that is cut short for one that has ended, and a commit would make it so.
   */
  public static void checkListsAreWhole(FileStoreTable table, Snapshot snapshot)
      throws IOException {
    checkWhole(table, snapshot.baseManifestList(), snapshot.baseManifestListSize());
    checkWhole(table, snapshot.deltaManifestList(), snapshot.deltaManifestListSize());
  }

  private static void checkWhole(FileStoreTable table, String list, @Nullable Long recorded)
      throws IOException {
    Path file = table.store().pathFactory().toManifestListPath(list);
    if (recorded != null) {
      long bytes = table.fileIO().getFileSize(file);
      if (bytes < recorded) {
        throw Failure.wrongSize(file.toString(), recorded, bytes);
      }
    }
  }

  public static Refusal refusal(TableRef ref, String cause) {
    return new Refusal("%s %s. Use Paimon's own compact procedure.".formatted(ref.name(), cause));
  }
}

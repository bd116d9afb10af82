package dev.screed.iceberg.table;

import static java.util.Objects.requireNonNullElse;
import static org.apache.iceberg.TableProperties.DEFAULT_FILE_FORMAT;
import static org.apache.iceberg.TableProperties.DEFAULT_FILE_FORMAT_DEFAULT;
import static org.apache.iceberg.TableProperties.WRITE_TARGET_FILE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT;

import dev.screed.config.CompactionPolicy;
import dev.screed.config.InputLimits;
import dev.screed.config.Settings;
import dev.screed.io.Stores;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.TableAdmission;
import dev.screed.spi.TablePin;
import dev.screed.spi.TableWishes;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SortField;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.hadoop.HadoopTableOperations;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.LocationUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** Decides whether a table can be compacted safely, and pins it if so. */
public final class IcebergAdmission {
  private static final int NEWEST_FORMAT_VERSION = 3;
  private static final Set<Type.TypeID> NOT_IN_ORC =
      Set.of(Type.TypeID.VARIANT, Type.TypeID.GEOMETRY, Type.TypeID.GEOGRAPHY);

  private IcebergAdmission() {}

  public static TablePin pin(TableRef ref, Settings given) throws IOException {
    try (LoadedIcebergTable loaded = LoadedIcebergTable.load(ref, given)) {
      Table table = loaded.table();
      TableWishes wishes = TableWishes.of(table.properties(), given);
      Settings settings = wishes.applyTo(given);
      TableAdmission admission = new TableAdmission(ref, settings);
      check(ref, table);
      InputLimits.<Type>checkSchema(
          ref.name(), table.schema().asStruct(), IcebergAdmission::children);

      String branch = requireNonNullElse(settings.branch(), SnapshotRef.MAIN_BRANCH);
      Snapshot snapshot = head(admission, table, branch);
      String snapshotId = snapshot == null ? null : Long.toString(snapshot.snapshotId());
      admission.logSnapshot("Iceberg", branch, snapshotId);
      Map<String, String> properties = RunProperties.merge(table, settings.tableOptions());
      String ownFormat = properties.getOrDefault(DEFAULT_FILE_FORMAT, DEFAULT_FILE_FORMAT_DEFAULT);
      DataFormat format = admission.outputFormat(ownFormat, properties, DEFAULT_FILE_FORMAT);
      RunProperties.checkWritable(properties, format);
      RunProperties.locations(table, properties, settings.tableOptions());
      OutputCompression.choose(properties, table.properties(), format, admission);
      checkTypes(ref, table.schema(), format);
      long target =
          PropertyUtil.propertyAsLong(
              properties, WRITE_TARGET_FILE_SIZE_BYTES, WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
      CompactionPolicy policy = admission.policy(target, properties, WRITE_TARGET_FILE_SIZE_BYTES);
      IcebergRowOrder order = IcebergRowOrder.choose(ref, table, settings.ordering());
      List<SortField> sorted = order == null ? List.of() : order.order().fields();
      admission.logOrder(
          sorted.stream().map(by -> table.schema().findColumnName(by.sourceId())).toList());
      List<String> warnings = new ArrayList<>(policy.warningsFor(format));
      if (order != null) {
        warnings.addAll(
            order.warnings(MetricsConfig.from(properties, table.schema(), table.sortOrder())));
      }
      IcebergPin state =
          new IcebergPin(
              IcebergPin.uuidOf(table),
              LocationUtil.stripTrailingSlash(table.location()),
              branch,
              snapshot == null ? null : snapshot.snapshotId(),
              snapshot == null ? 0 : snapshot.sequenceNumber(),
              SchemaParser.toJson(table.schema()),
              TableUtil.supportsRowLineage(table),
              format,
              properties,
              order == null ? null : order.pin());
      String version = ((HasTableOperations) table).operations().current().metadataFileLocation();
      String identity = state.uuid() == null ? null : state.uuid() + " " + state.location();
      return new TablePin(
          snapshotId,
          version,
          identity,
          false,
          false,
          policy,
          wishes,
          warnings,
          RecordCodec.encode(state));
    }
  }

  private static void check(TableRef ref, Table table) throws IOException {
    if (!(table instanceof BaseTable)) {
      throw new Refusal(ref.name() + " is a metadata table. Name the table itself.");
    }
    ForeignMetadata.refuse(ref.name(), ForeignMetadata.of(table));
    int version = TableUtil.formatVersion(table);
    if (version > NEWEST_FORMAT_VERSION) {
      throw new Refusal(
          "%s has Iceberg format version %d, and Screed compacts versions 1 to %d. Use a newer Screed."
              .formatted(ref.name(), version, NEWEST_FORMAT_VERSION));
    }
    if (ref.catalog() == null
        ? !Stores.samePlace(ref.name(), table.location())
        : isOutOfPlace(table)) {
      throw new Refusal(
          "%s records its location as %s, so it was copied or moved, and its metadata still names the files there. Compact it at that location, or rewrite its paths first."
              .formatted(ref.name(), table.location()));
    }
    if (table.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)
        && table.encryption() instanceof PlaintextEncryptionManager) {
      throw new Refusal(
          "%s is encrypted, and was opened without its keys, so new files would be written in the clear. Open it through a catalog that has its key service."
              .formatted(ref.name()));
    }
  }

  /** A table of a Hadoop catalog is whatever lies in a folder, and so may be a copy. */
  private static boolean isOutOfPlace(Table table) throws IOException {
    if (!(((HasTableOperations) table).operations() instanceof HadoopTableOperations operations)) {
      return false;
    }
    Path folder = new Path(operations.current().metadataFileLocation()).getParent().getParent();
    return !folder.equals(new Path(table.location()))
        && !Stores.samePlace(folder.toString(), table.location());
  }

  private static List<Type> children(Type type) {
    return type.isNestedType()
        ? type.asNestedType().fields().stream().map(Types.NestedField::type).toList()
        : List.of();
  }

  private static @Nullable Snapshot head(TableAdmission admission, Table table, String branch) {
    SnapshotRef head = table.refs().get(branch);
    if (head == null ? !branch.equals(SnapshotRef.MAIN_BRANCH) : !head.isBranch()) {
      var branches = table.refs().entrySet().stream().filter(ref -> ref.getValue().isBranch());
      throw admission.noBranch(branch, branches.map(Map.Entry::getKey));
    }
    return table.snapshot(branch);
  }

  private static void checkTypes(TableRef ref, Schema schema, DataFormat format) {
    for (Types.NestedField field : TypeUtil.indexById(schema.asStruct()).values()) {
      Type.TypeID type = field.type().typeId();
      if (format == DataFormat.ORC && NOT_IN_ORC.contains(type)) {
        throw new Refusal(
            "The column %s of %s is a %s, which Iceberg cannot write to ORC. Use withOutputFormat(parquet)."
                .formatted(schema.findColumnName(field.fieldId()), ref.name(), field.type()));
      }
    }
  }
}

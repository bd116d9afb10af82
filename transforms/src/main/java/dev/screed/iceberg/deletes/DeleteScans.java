package dev.screed.iceberg.deletes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.screed.columnar.ColumnScan;
import dev.screed.columnar.bind.FileBinding;
import dev.screed.iceberg.read.ColumnIdentities;
import dev.screed.iceberg.read.IcebergBindings;
import dev.screed.iceberg.table.DataFileHandle;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergFileSource;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.io.SeekableSource;
import dev.screed.memory.MemoryBudget;
import dev.screed.model.FilePart;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.MessageType;

/**
 * Reads delete files, and the key columns of data files, on the fast paths. A method returns false,
 * and has done nothing, where the file or its columns need Iceberg's reader.
 */
public final class DeleteScans implements AutoCloseable {

  private record KeyColumns(MessageType schema, List<Type.TypeID> types, FileBinding inDeletes) {}

  private final Map<List<Integer>, Optional<KeyColumns>> keyColumns = new HashMap<>();
  private final ColumnScan scan = new ColumnScan();
  private final IcebergTableView view;
  private final IcebergBindings bindings;
  private final MemoryBudget memory;

  public DeleteScans(IcebergTableView view, IcebergBindings bindings, MemoryBudget memory) {
    this.memory = memory;
    this.view = view;
    this.bindings = bindings;
  }

  /** Gives each deleted position with its data file. */
  boolean positions(LiveDelete delete, ObjLongConsumer<String> out) {
    return read(delete, Positions.SCHEMA, Positions.BINDING, new Positions(out));
  }

  /** Gives each deleted key, and its columns to {@code values}. */
  boolean keys(LiveDelete delete, List<Integer> ids, KeyValues values, Consumer<DeleteKey> out) {
    KeyColumns columns = columns(ids).orElse(null);
    return columns != null
        && read(
            delete,
            columns.schema,
            columns.inDeletes,
            new Both(values, new Keys(columns.types, out)));
  }

  /** Gives the key of each of a data file's rows, in their order. */
  boolean keys(FilePart part, List<Integer> ids, Consumer<DeleteKey> out) throws IOException {
    KeyColumns columns = columns(ids).orElse(null);
    FileBinding binding = bindings.of(part.file()).ifTaken().orElse(null);
    return part.isWhole()
        && columns != null
        && binding != null
        && read(part.file(), columns.schema, binding, new Keys(columns.types, out));
  }

  /** Marks the rows of a Parquet file whose keys are deleted, and reads only where they may be. */
  boolean markInPages(LiveFile file, EqualityDeletes deletes, BitSet deleted) throws IOException {
    KeyColumns columns = columns(deletes.ids()).orElse(null);
    if (columns == null
        || bindings.of(file).ifTaken().isEmpty()
        || file.format() != DataFormat.PARQUET
        || DataFileHandle.of(file).keyMetadata() != null) {
      return false;
    }
    long[] position = {0};
    Keys keys =
        new Keys(
            columns.types,
            key -> {
              if (deletes.deletes(key, file.sequence())) {
                deleted.set(Math.toIntExact(position[0]));
              }
            });
    try (SeekableSource source = new IcebergFileSource(view.table().io(), file)) {
      return KeyPages.read(
          source,
          file,
          columns.schema,
          bindings.partitionValues(),
          deletes.values(),
          at -> position[0] = at,
          keys);
    }
  }

  @Override
  public void close() {
    scan.close();
  }

  private boolean read(
      LiveDelete delete, MessageType schema, FileBinding binding, ColumnScan.Visitor visitor) {
    DeleteFileHandle handle = DeleteFileHandle.of(delete);
    DataFormat format = DataFormat.valueOf(handle.format().name());
    LiveFile file = LiveFile.plain(delete.location(), format, handle.fileBytes(), delete.rows());
    try {
      return format != DataFormat.ORC
          && handle.keyMetadata() == null
          && read(file, schema, binding, visitor);
    } catch (IOException | RuntimeException e) {
      throw DeleteRows.unreadable(delete.location(), e);
    }
  }

  private boolean read(
      LiveFile file, MessageType schema, FileBinding binding, ColumnScan.Visitor visitor)
      throws IOException {
    // A scan may hold a whole row group, beside those that the writer holds.
    if (file.bytes() > memory.heldRowsBytes() / 2) {
      return false;
    }
    try (SeekableSource source = new IcebergFileSource(view.table().io(), file)) {
      return scan.read(schema, source, file, binding, visitor);
    }
  }

  private static FileBinding byId(Schema schema) {
    return new FileBinding(ColumnIdentities.ofDeletes(schema), true, Map.of());
  }

  /** Columns that are nested or dropped, or that have a default, are left to Iceberg. */
  private Optional<KeyColumns> columns(List<Integer> ids) {
    return keyColumns.computeIfAbsent(ids, this::findColumns);
  }

  private Optional<KeyColumns> findColumns(List<Integer> ids) {
    List<Types.NestedField> fields = ids.stream().map(view.schema().asStruct()::field).toList();
    for (Types.NestedField field : fields) {
      if (field == null || !isKeyType(field.type()) || field.initialDefault() != null) {
        return Optional.empty();
      }
    }
    Schema keys = new Schema(fields);
    List<Type.TypeID> types = fields.stream().map(field -> field.type().typeId()).toList();
    return Optional.of(new KeyColumns(ParquetSchemaUtil.convert(keys, "keys"), types, byId(keys)));
  }

  private static boolean isKeyType(Type type) {
    return switch (type.typeId()) {
      case INTEGER, LONG, DATE, TIMESTAMP, STRING, UUID, FIXED, BINARY -> true;
      default -> false;
    };
  }

  private static final class Positions implements ColumnScan.Visitor {
    static final MessageType SCHEMA =
        ParquetSchemaUtil.convert(DeleteSchemaUtil.pathPosSchema(), "positions");
    static final FileBinding BINDING = byId(DeleteSchemaUtil.pathPosSchema());

    private final ObjLongConsumer<String> out;
    private byte[] path = new byte[0];
    private String dataFile = "";

    Positions(ObjLongConsumer<String> out) {
      this.out = out;
    }

    @Override
    public void addNull() {
      throw new IllegalStateException("A required column gave a null.");
    }

    @Override
    public void addBytes(int column, byte[] bytes, int offset, int length) {
      if (!Arrays.equals(path, 0, path.length, bytes, offset, offset + length)) {
        path = Arrays.copyOfRange(bytes, offset, offset + length);
        dataFile = new String(path, UTF_8);
      }
    }

    @Override
    public void addNumber(int column, long position) {
      out.accept(dataFile, position);
    }

    @Override
    public void endRow() {}
  }

  private record Both(ColumnScan.Visitor one, ColumnScan.Visitor other)
      implements ColumnScan.Visitor {
    @Override
    public void addNull() {
      one.addNull();
      other.addNull();
    }

    @Override
    public void addNumber(int column, long value) {
      one.addNumber(column, value);
      other.addNumber(column, value);
    }

    @Override
    public void addBytes(int column, byte[] bytes, int offset, int length) {
      one.addBytes(column, bytes, offset, length);
      other.addBytes(column, bytes, offset, length);
    }

    @Override
    public void endRow() {
      one.endRow();
      other.endRow();
    }
  }

  /** Builds the keys that {@link DeleteKey#add} makes of the same values. */
  private static final class Keys implements ColumnScan.Visitor {
    private final DeleteKey key = new DeleteKey();
    private final Type.TypeID[] types;
    private final Consumer<DeleteKey> out;

    Keys(List<Type.TypeID> types, Consumer<DeleteKey> out) {
      this.types = types.toArray(Type.TypeID[]::new);
      this.out = out;
    }

    @Override
    public void addNull() {
      key.add(null);
    }

    @Override
    public void addNumber(int column, long value) {
      if (types[column] == Type.TypeID.TIMESTAMP) {
        key.addTime(Math.floorDiv(value, 1_000_000), 1000L * Math.floorMod(value, 1_000_000));
      } else {
        key.addNumber(value);
      }
    }

    @Override
    public void addBytes(int column, byte[] bytes, int offset, int length) {
      if (types[column] == Type.TypeID.STRING && !isAscii(bytes, offset, length)) {
        // Iceberg compares decoded text, in which all broken UTF-8 is alike.
        key.add(new String(bytes, offset, length, UTF_8));
      } else {
        key.addBytes(ByteBuffer.wrap(bytes, offset, length));
      }
    }

    @Override
    public void endRow() {
      out.accept(key);
      key.clear();
    }

    private static boolean isAscii(byte[] bytes, int offset, int length) {
      int signs = 0;
      for (int i = offset; i < offset + length; i++) {
        signs |= bytes[i];
      }
      return signs >= 0;
    }
  }
}

package dev.screed.iceberg.deletes;

import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.memory.MemoryBudget;
import dev.screed.memory.SpillFolder;
import dev.screed.model.FilePart;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64Bitmap;

/** The deletes that apply to one piece's files. Each delete file is read once. */
public final class PieceDeletes {
  private static final Roaring64Bitmap NONE = new Roaring64Bitmap();

  private final Map<List<Integer>, EqualityDeletes> byKeyColumns = new HashMap<>();
  private final Map<String, Map<String, Roaring64Bitmap>> positionsByDeleteFile = new HashMap<>();
  private final IcebergTableView view;
  private final Function<LiveDelete, DeleteFile> files;
  private final Set<String> dataFiles;
  private final SpillingBuffers pages;
  private final @Nullable DeleteScans scans;

  /** Without {@code scans}, all goes through Iceberg's readers. */
  public PieceDeletes(
      IcebergTableView view,
      PartitionSpec spec,
      StructLike tuple,
      List<FilePart> parts,
      MemoryBudget memory,
      @Nullable DeleteScans scans) {
    this.scans = scans;
    this.view = view;
    this.files = delete -> DeleteFileHandle.rebuild(delete, spec, tuple);
    this.pages =
        new SpillingBuffers(
            memory.deletesBytes(), () -> SpillFolder.folder(view.settings()), view.spills());
    this.dataFiles = parts.stream().map(part -> part.file().location()).collect(Collectors.toSet());
  }

  /** The rows that position deletes and deletion vectors remove from a file. */
  public BitSet positions(LiveFile file) {
    BitSet deleted = new BitSet();
    LongConsumer delete =
        position -> {
          if (position >= 0 && position < file.rows()) {
            deleted.set(Math.toIntExact(position));
          }
        };
    FileIO io = view.table().io();
    for (LiveDelete live : file.deletes()) {
      if (live.byKey()) {
        continue;
      }
      if (DeleteFileHandle.isVector(live)) {
        new BaseDeleteLoader(io::newInputFile)
            .loadPositionDeletes(List.of(files.apply(live)), file.location())
            .forEach(delete);
      } else {
        positionsByDeleteFile
            .computeIfAbsent(live.location(), location -> read(live))
            .getOrDefault(file.location(), NONE)
            .forEach(delete::accept);
      }
    }
    return deleted;
  }

  /** The columns by which equality deletes match a file's rows. */
  public static Set<Integer> keyIds(LiveFile file) {
    return file.deletes().stream()
        .flatMap(delete -> DeleteFileHandle.of(delete).equalityIds().stream())
        .collect(Collectors.toSet());
  }

  /** Tests a file's rows, read with {@code schema}, against its equality deletes. */
  public Predicate<Record> byKey(LiveFile file, Schema schema) {
    return applying(file, schema).stream()
        .map(keys -> keys.deletes(schema, file.sequence()))
        .reduce(Predicate::or)
        .orElse(row -> false);
  }

  /** Marks the rows that equality deletes remove. False if that takes Iceberg's reader. */
  public boolean markByKey(FilePart part, Schema schema, BitSet deleted) throws IOException {
    for (EqualityDeletes keys : applying(part.file(), schema)) {
      int[] position = {0};
      Consumer<DeleteKey> mark =
          key -> {
            if (keys.deletes(key, part.file().sequence())) {
              deleted.set(position[0]);
            }
            position[0]++;
          };
      if (scans == null
          || !((staysAsItIs(part.file()) && scans.markInPages(part.file(), keys, deleted))
              || scans.keys(part, keys.ids(), mark))) {
        return false;
      }
    }
    return true;
  }

  /** A file that is rewritten is read whole anyway, so nothing is gained by skipping its pages. */
  private static boolean staysAsItIs(LiveFile file) {
    return file.path() == RewritePath.POSITIONS;
  }

  private Set<EqualityDeletes> applying(LiveFile file, Schema schema) {
    Set<EqualityDeletes> applying = new LinkedHashSet<>();
    for (LiveDelete live : file.deletes()) {
      if (live.byKey()) {
        DeleteFileHandle handle = DeleteFileHandle.of(live);
        EqualityDeletes keys =
            byKeyColumns.computeIfAbsent(
                handle.equalityIds(), ids -> new EqualityDeletes(schema, ids, pages));
        if (!staysAsItIs(file)) {
          keys.values().forget();
        }
        if (keys.lacks(live)
            && (scans == null
                || !scans.keys(
                    live, keys.ids(), keys.values(), key -> keys.add(key, handle.sequence())))) {
          keys.load(view.table().io(), files.apply(live), handle.sequence());
        }
        applying.add(keys);
      }
    }
    return applying;
  }

  private Map<String, Roaring64Bitmap> read(LiveDelete delete) {
    Map<String, Roaring64Bitmap> positions = new HashMap<>();
    ObjLongConsumer<String> add =
        (dataFile, position) -> {
          if (dataFiles.contains(dataFile)) {
            positions
                .computeIfAbsent(dataFile, location -> new Roaring64Bitmap())
                .addLong(position);
          }
        };
    if (scans == null || !scans.positions(delete, add)) {
      DeleteRows.forEach(
          view.table().io(),
          files.apply(delete),
          DeleteSchemaUtil.pathPosSchema(),
          row -> add.accept(row.get(0).toString(), row.get(1, Long.class)));
    }
    return positions;
  }
}

package dev.screed.iceberg.rewrite;

import dev.screed.error.Failure;
import dev.screed.iceberg.deletes.PositionFiles;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.model.FilePart;
import dev.screed.model.Group;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.model.NewFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.rewrite.OutputTracker;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.WriterContext;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Gives each file of a piece one position delete file or vector, with all the rows that deletes of
 * either kind take from it.
 */
public final class ConvertedDeletes {
  private ConvertedDeletes() {}

  /** The result's files are the new delete files. A data file that has the right one gets none. */
  public static RewriteResult write(IcebergTableView view, Piece piece, WriterContext context)
      throws IOException {
    OutputTracker created = new OutputTracker(view.table().io()::deleteFile);
    PositionFiles writer =
        new PositionFiles(view, IcebergPartition.of(piece.group()), created::add);
    List<LiveFile> files = piece.files();
    return created.keptOnlyIf(
        context.meter(),
        () -> {
          List<NewFile> written = new ArrayList<>();
          try (DeletedRows deleted =
              new DeletedRows(view, piece.group(), files, context.memory())) {
            for (LiveFile file : files) {
              try {
                BitSet all = deleted.of(file);
                if (!all.isEmpty()
                    && !(hasOneOfItsOwn(file) && all.equals(deleted.byPosition(file)))) {
                  written.add(describe(writer.write(file.location(), all), piece.group()));
                }
              } catch (IOException | RuntimeException | OutOfMemoryError e) {
                throw Failure.rewriting(file.location(), e);
              }
              context.meter().rowsRead(file.rows());
            }
          }
          return RewriteResult.of(files.stream().mapToLong(LiveFile::rows).sum(), 0, written)
              .withPaths(Collections.nCopies(files.size(), RewritePath.POSITIONS), List.of());
        });
  }

  /** By the location of their data files. */
  public static Map<String, PositionFiles.Written> among(List<NewFile> outputs) {
    return outputs.stream()
        .map(file -> RecordCodec.decode(PositionFiles.Written.class, file.handle()))
        .collect(Collectors.toMap(PositionFiles.Written::dataFile, file -> file));
  }

  /** The piece's files, with the deletes that they have after its commit. */
  static List<FilePart> afterwards(Piece piece, RewriteResult result) {
    Map<String, PositionFiles.Written> written = among(result.files());
    return piece.files().stream()
        .map(
            file -> {
              PositionFiles.Written own = written.get(file.location());
              return FilePart.whole(
                  file.withDeletes(own == null ? file.deletesByPosition() : List.of(own.delete())));
            })
        .toList();
  }

  private static boolean hasOneOfItsOwn(LiveFile file) {
    List<LiveDelete> deletes = file.deletesByPosition();
    return deletes.size() == 1 && DeleteFileHandle.of(deletes.get(0)).namedFiles() == 1;
  }

  private static NewFile describe(PositionFiles.Written file, Group group) {
    LiveDelete delete = file.delete();
    return new NewFile(
        delete.location(),
        group.outputFormat(),
        delete.bytes(),
        delete.rows(),
        RecordCodec.encode(file));
  }
}

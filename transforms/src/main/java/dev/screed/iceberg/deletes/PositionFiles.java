package dev.screed.iceberg.deletes;

import dev.screed.error.Failure;
import dev.screed.iceberg.table.DeleteFileHandle;
import dev.screed.iceberg.table.IcebergPartition;
import dev.screed.iceberg.table.IcebergTableView;
import dev.screed.model.LiveDelete;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/**
 * Writes all the deleted positions of one data file: a position delete file, or from version 3 a
 * vector.
 */
public record PositionFiles(
    IcebergTableView view, IcebergPartition partition, Consumer<String> created) {

  /** A file that no snapshot holds yet. */
  public record Written(String dataFile, LiveDelete delete) {
    /** With whole bounds on the path, by which every engine knows that it names one file. */
    public DeleteFile entry(PartitionSpec spec, StructLike tuple) {
      DeleteFile bare = DeleteFileHandle.rebuild(delete, spec, tuple);
      if (DeleteFileHandle.isVector(delete)) {
        return bare;
      }
      Types.NestedField path = MetadataColumns.DELETE_FILE_PATH;
      Map<Integer, ByteBuffer> bound =
          Map.of(path.fieldId(), Conversions.toByteBuffer(path.type(), dataFile));
      return FileMetadata.deleteFileBuilder(spec)
          .copy(bare)
          .withReferencedDataFile(dataFile)
          .withMetrics(new Metrics(delete.rows(), null, null, null, null, bound, bound))
          .build();
    }

    /** The table may have been upgraded since. */
    public boolean suits(Table table) {
      return DeleteFileHandle.isVector(delete) == takesVectors(table);
    }
  }

  /** Names each file before it is made, which the writer of vectors does not. */
  private record NamingIo(FileIO io, Consumer<String> created) implements FileIO {
    @Override
    public OutputFile newOutputFile(String location) {
      created.accept(location);
      return io.newOutputFile(location);
    }

    @Override
    public InputFile newInputFile(String location) {
      return io.newInputFile(location);
    }

    @Override
    public void deleteFile(String location) {
      io.deleteFile(location);
    }
  }

  public Written write(String dataFile, BitSet positions) throws IOException {
    PartitionSpec spec = partition.spec(view.table());
    DeleteFile file =
        takesVectors(view.table())
            ? vector(dataFile, positions, spec)
            : deleteFile(dataFile, positions, spec);
    return new Written(dataFile, DeleteFileHandle.describe(file, 1));
  }

  /** The same delete file under a new name. */
  public DeleteFile copy(DeleteFile file) throws IOException {
    FileIO io = view.table().io();
    PartitionSpec spec = partition.spec(view.table());
    String location = newFile(file.format(), spec).encryptingOutputFile().location();
    try (InputStream in = io.newInputFile(file.location()).newStream();
        OutputStream out = io.newOutputFile(location).create()) {
      long bytes = in.transferTo(out);
      if (bytes != file.fileSizeInBytes()) {
        throw Failure.wrongSize(file.location(), file.fileSizeInBytes(), bytes);
      }
    }
    return FileMetadata.deleteFileBuilder(spec).copy(file).withPath(location).build();
  }

  private static boolean takesVectors(Table table) {
    return TableUtil.formatVersion(table) >= 3;
  }

  private DeleteFile vector(String dataFile, BitSet positions, PartitionSpec spec)
      throws IOException {
    StructLike tuple = partition.tuple(spec);
    BaseDVFileWriter writer = new BaseDVFileWriter(names(FileFormat.PUFFIN), path -> null);
    try (writer) {
      positions.stream().forEach(position -> writer.delete(dataFile, position, spec, tuple));
    }
    return writer.result().deleteFiles().get(0);
  }

  private DeleteFile deleteFile(String dataFile, BitSet positions, PartitionSpec spec)
      throws IOException {
    Map<String, String> properties = view.state().properties();
    FileFormat format =
        FileFormat.fromString(
            properties.getOrDefault(
                TableProperties.DELETE_DEFAULT_FILE_FORMAT, view.state().outputFormat().name()));
    EncryptedOutputFile file = newFile(format, spec);
    PositionDeleteWriter<Record> writer =
        FormatModelRegistry.<Record>positionDeleteWriteBuilder(format, file)
            .spec(spec)
            .partition(partition.tuple(spec))
            .setAll(properties)
            .keyMetadata(file.keyMetadata())
            .build();
    try (writer) {
      PositionDelete<Record> row = PositionDelete.create();
      positions.stream().forEach(position -> writer.write(row.set(dataFile, position)));
    }
    return writer.toDeleteFile();
  }

  private EncryptedOutputFile newFile(FileFormat format, PartitionSpec spec) {
    OutputFileFactory names = names(format);
    return spec.isUnpartitioned()
        ? names.newOutputFile()
        : names.newOutputFile(spec, partition.tuple(spec));
  }

  private OutputFileFactory names(FileFormat format) {
    return OutputFileFactory.builderFor(view.placingFiles(), 0, 0)
        .format(format)
        .operationId(UUID.randomUUID().toString())
        .suffix("deletes")
        .ioSupplier(() -> new NamingIo(view.table().io(), created))
        .build();
  }
}

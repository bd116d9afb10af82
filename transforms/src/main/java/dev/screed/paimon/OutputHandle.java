package dev.screed.paimon;

import dev.screed.table.Bytes;
import dev.screed.table.NewFile;
import dev.screed.table.RecordCodec;
import java.util.List;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataFilePathFactory;

/**
 * What Paimon needs to commit a file.
 *
 * @param created the file and its side files, as far as this run wrote them
 */
record OutputHandle(Bytes meta, List<String> created) {
  static OutputHandle of(NewFile file) {
    return RecordCodec.decode(OutputHandle.class, file.handle());
  }

  static NewFile describe(DataFileMeta file, DataFilePathFactory paths, CreatedFiles created) {
    List<String> own =
        file.collectFiles(paths).stream().filter(created::contains).map(Path::toString).toList();
    return new NewFile(
        paths.toPath(file).toString(),
        FileListing.formatOf(file),
        file.fileSize(),
        file.rowCount(),
        RecordCodec.encode(new OutputHandle(Packing.pack(file), own)));
  }
}

package dev.screed.paimon;

import dev.screed.table.Bytes;
import dev.screed.table.LiveFile;
import dev.screed.table.RecordCodec;
import org.apache.paimon.io.DataFileMeta;
import org.jspecify.annotations.Nullable;

/**
 * What Paimon needs to read and to replace a live file.
 *
 * @param totalBuckets of the file's partition, which a rescaled table's option no longer tells
 * @param tiedWithNext whether only the manifests' order puts it before the next file of its bucket
 * @param merge on the first file that was picked in a primary-key bucket, what to do with them all
 */
record FileHandle(Bytes meta, int totalBuckets, boolean tiedWithNext, @Nullable Merge merge) {
  static FileHandle of(LiveFile file) {
    return RecordCodec.decode(FileHandle.class, file.handle());
  }

  static DataFileMeta metaOf(LiveFile file) {
    return Packing.dataFile(of(file).meta);
  }

  static String nameOf(LiveFile file) {
    return file.location().substring(file.location().lastIndexOf('/') + 1);
  }

  static LiveFile attach(Merge merge, LiveFile file) {
    FileHandle own = of(file);
    return new LiveFile(
        file.location(),
        file.format(),
        file.bytes(),
        file.rows(),
        file.deletedRows(),
        file.outputBytes(),
        file.sequence(),
        file.path(),
        file.cuts(),
        file.deletes(),
        RecordCodec.encode(new FileHandle(own.meta, own.totalBuckets, own.tiedWithNext, merge)));
  }
}

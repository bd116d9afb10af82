package dev.screed.paimon.merge;

import dev.screed.model.LiveFile;
import org.apache.paimon.io.DataFileMeta;

/** A file as the run and as Paimon describe it. */
record BucketFile(LiveFile live, DataFileMeta meta) {
  String name() {
    return meta.fileName();
  }
}

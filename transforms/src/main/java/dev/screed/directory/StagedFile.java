package dev.screed.directory;

import dev.screed.directory.swap.Swap;
import dev.screed.table.NewFile;
import dev.screed.table.RecordCodec;

/** The handle of a {@link NewFile}. */
record StagedFile(String folder, Swap.Output output) {
  static StagedFile of(NewFile file) {
    return RecordCodec.decode(StagedFile.class, file.handle());
  }
}

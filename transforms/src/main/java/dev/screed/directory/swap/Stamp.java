package dev.screed.directory.swap;

import org.apache.hadoop.fs.FileStatus;

/** A file as it was seen. One with the same name and another stamp is another file. */
public record Stamp(String name, long bytes, long modifiedMillis) {
  public static Stamp of(FileStatus file) {
    return new Stamp(file.getPath().getName(), file.getLen(), file.getModificationTime());
  }
}

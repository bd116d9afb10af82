package dev.screed.model;

import dev.screed.serde.Bytes;
import java.util.List;
import java.util.stream.IntStream;

/**
 * About one target file's worth of work, or all that must be rewritten together. Only a merge's or
 * a sort's task is ever divided, by its keys.
 *
 * @param keys which of the parts' rows to take
 * @param payload what the table kind is to do with them, if it has picked them itself
 */
public record Task(List<FilePart> parts, KeyShare keys, Bytes payload) {
  public Task(List<FilePart> parts) {
    this(parts, KeyShare.ALL, Bytes.EMPTY);
  }

  public Task withParts(List<FilePart> others) {
    return new Task(others, keys, payload);
  }

  public Task withPayload(Bytes own) {
    return new Task(parts, keys, own);
  }

  public Task withKeys(KeyShare share) {
    return new Task(parts, share, payload);
  }

  /** As several tasks, each with about as many parts. */
  public List<Task> inEqualRuns(int count) {
    long size = parts.size();
    return IntStream.range(0, count)
        .mapToObj(
            i -> withParts(parts.subList((int) (size * i / count), (int) (size * (i + 1) / count))))
        .toList();
  }

  public static Task of(List<LiveFile> files) {
    return new Task(files.stream().map(FilePart::whole).toList());
  }

  public long bytes() {
    long bytes = 0;
    for (FilePart part : parts) {
      bytes += part.bytes();
    }
    return keys.partOf(bytes);
  }

  /** An estimate. */
  public long outputBytes() {
    return parts.stream().mapToLong(part -> part.shareOf(part.file().outputBytes())).sum();
  }
}

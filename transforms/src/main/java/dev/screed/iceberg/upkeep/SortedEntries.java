package dev.screed.iceberg.upkeep;

import dev.screed.io.ParallelRequests;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.util.SortedMerge;

/**
 * The live entries of some manifests of one spec, in the order of their partitions. An entry's
 * statistics take kilobytes as objects, so sorted runs of them wait as compressed manifests.
 */
final class SortedEntries<F extends ContentFile<F>> {
  private static final int MOST_FETCHED_FILES = 64;
  private static final long MOST_FETCHED_BYTES = 16 << 20;
  private static final long BYTES_AN_ENTRY = 800;
  private static final long BYTES_A_COLUMN = 500;
  private static final long RUN_BYTES = 48 << 20;
  private static final Map<String, String> QUICK_CODEC =
      Map.of(TableProperties.AVRO_COMPRESSION, "zstd", TableProperties.AVRO_COMPRESSION_LEVEL, "1");

  /** A live file, with the snapshot that added it. */
  record Entry<F extends ContentFile<F>>(F file, long snapshotId) {
    void writeTo(ManifestWriter<F> writer) {
      writer.existing(file, snapshotId, file.dataSequenceNumber(), file.fileSequenceNumber());
    }
  }

  /** Hands Iceberg's reader a manifest that is in memory already, and decrypted. */
  private record Fetched(InputFile content) implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
      return content;
    }

    @Override
    public InputFile newInputFile(ManifestFile manifest) {
      return content;
    }

    @Override
    public OutputFile newOutputFile(String location) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void deleteFile(String location) {
      throw new UnsupportedOperationException();
    }
  }

  private final List<CloseableIterable<Entry<F>>> runs = new ArrayList<>();
  private final List<Entry<F>> open = new ArrayList<>();
  private final ManifestFormat<F> format;
  private final Comparator<Entry<F>> order;
  private final ManifestPaths paths;
  private final FileIO io;
  private long openBytes;

  SortedEntries(ManifestFormat<F> format, FileIO io) {
    this.format = format;
    this.order =
        Comparator.comparing(
            entry -> entry.file.partition(), Comparators.forType(format.spec().partitionType()));
    this.paths = new ManifestPaths(io);
    this.io = io;
  }

  CloseableIterable<Entry<F>> of(List<ManifestFile> manifests) throws IOException {
    for (int from = 0, to = 0; from < manifests.size(); from = to) {
      for (long bytes = 0;
          to < manifests.size() && to - from < MOST_FETCHED_FILES && bytes < MOST_FETCHED_BYTES;
          to++) {
        bytes += manifests.get(to).length();
      }
      List<InputFile> contents = ParallelRequests.map(manifests.subList(from, to), this::fetch);
      for (int i = from; i < to; i++) {
        add(manifests.get(i), contents.get(i - from));
      }
    }
    open.sort(order);
    runs.add(CloseableIterable.withNoopClose(open));
    return new SortedMerge<>(order, runs);
  }

  private InputFile fetch(ManifestFile manifest) throws IOException {
    try (InputStream in = io.newInputFile(manifest).newStream()) {
      return new InMemoryInputFile(manifest.path(), in.readAllBytes());
    }
  }

  private void add(ManifestFile manifest, InputFile content) throws IOException {
    try (CloseableIterable<Entry<F>> entries = read(manifest, content)) {
      for (Entry<F> entry : entries) {
        open.add(entry);
        Map<Integer, Long> columns = entry.file.valueCounts();
        openBytes += BYTES_AN_ENTRY + BYTES_A_COLUMN * (columns == null ? 0 : columns.size());
        if (openBytes >= RUN_BYTES) {
          closeRun();
        }
      }
    }
  }

  /** It can be walked once. */
  private CloseableIterable<Entry<F>> read(ManifestFile manifest, InputFile content) {
    PrimitiveIterator.OfLong ids = Arrays.stream(paths.snapshotIds(manifest, content)).iterator();
    return CloseableIterable.transform(
        format.read(manifest, new Fetched(content)), file -> new Entry<>(file, ids.nextLong()));
  }

  private void closeRun() throws IOException {
    open.sort(order);
    InMemoryOutputFile file = new InMemoryOutputFile("run.avro");
    ManifestWriter<F> writer =
        format.write(EncryptedFiles.plainAsEncryptedOutput(file), QUICK_CODEC);
    try (writer) {
      open.forEach(entry -> entry.writeTo(writer));
    }
    ManifestFile run = writer.toManifestFile();
    // Iceberg's reader erases the row ids of a manifest that has none itself. A snapshot's files
    // either all have one or all lack it.
    if (open.get(0).file.firstRowId() != null) {
      ((StructLike) run)
          .set(ManifestFile.schema().columns().indexOf(ManifestFile.FIRST_ROW_ID), 0L);
    }
    runs.add(read(run, file.toInputFile()));
    open.clear();
    openBytes = 0;
  }
}

package dev.screed.iceberg.upkeep;

import dev.screed.columnar.avro.AvroFieldScan;
import dev.screed.error.Failure;
import dev.screed.io.ParallelRequests;
import dev.screed.io.SeekableSource;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.file.CodecFactory;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;

/** Writes the entries of some manifests again, sorted, into manifests of the target size. */
final class NewManifests {
  private static final int MOST_FETCHED_FILES = 64;
  private static final long MOST_FETCHED_BYTES = 16 << 20;

  /** Iceberg's own 9 takes over twice as long, for a file that is a few percent smaller. */
  private static final int USUAL_GZIP_LEVEL = 4;

  private final List<String> created = new ArrayList<>();
  private final List<ManifestFile> outputs = new ArrayList<>();
  private final UpkeepTable table;
  private final TableOperations operations;
  private final long target;
  private @Nullable ManifestOutput open;
  private long left;

  NewManifests(UpkeepTable table) {
    this.table = table;
    this.operations = table.operations();
    this.target = targetOf(table);
  }

  static long targetOf(UpkeepTable table) {
    return PropertyUtil.propertyAsLong(
        table.view().state().properties(),
        TableProperties.MANIFEST_TARGET_SIZE_BYTES,
        TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
  }

  /** The inputs have one spec and one content. If it throws, it leaves no file. */
  List<ManifestFile> from(List<ManifestFile> inputs) throws IOException {
    ManifestFormat<?> format = ManifestFormat.of(inputs.get(0), operations.current());
    byte[] empty = format.empty();
    Map<String, String> header = AvroFieldScan.headerOf(SeekableSource.of("", empty));
    left = inputs.stream().mapToLong(ManifestChoice::liveFiles).sum();
    try (EncodedEntries entries = new EncodedEntries(format, empty, table.view())) {
      read(inputs, entries);
      entries.forEachSorted(
          entry ->
              write(entry, () -> new ManifestOutput(format, entries, header, codec(), newFile())));
      if (left != 0) {
        throw new Failure(
            "The manifests %s and the like do not have as many entries as the table records. One of them is damaged; restore it, and run again."
                .formatted(inputs.get(0).path()));
      }
      return outputs;
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(open);
      Tasks.foreach(created).suppressFailureWhenFinished().run(operations.io()::deleteFile);
      throw e;
    }
  }

  /** Fetches several at once, since most are small. */
  private void read(List<ManifestFile> inputs, EncodedEntries entries) throws IOException {
    for (int from = 0, to = 0; from < inputs.size(); from = to) {
      for (long bytes = 0;
          to < inputs.size() && to - from < MOST_FETCHED_FILES && bytes < MOST_FETCHED_BYTES;
          to++) {
        bytes += inputs.get(to).length();
      }
      List<byte[]> contents = ParallelRequests.map(inputs.subList(from, to), this::fetch);
      for (int i = from; i < to; i++) {
        try {
          entries.add(inputs.get(i), contents.get(i - from));
        } catch (RuntimeException e) {
          throw Failure.rewriting(inputs.get(i).path(), e);
        }
      }
    }
  }

  private byte[] fetch(ManifestFile manifest) throws IOException {
    try (InputStream in = operations.io().newInputFile(manifest).newStream()) {
      return in.readAllBytes();
    }
  }

  private void write(EncodedEntries.Entry entry, IOSupplier<ManifestOutput> next)
      throws IOException {
    ManifestOutput output = open == null ? next.get() : open;
    open = output;
    output.add(entry);
    left--;
    // A short rest joins the last manifest, or the next run would find a small one.
    if (left == 0 || (output.bytes() >= target && 3 * left >= 2L * output.files())) {
      outputs.add(output.finish());
      open = null;
    }
  }

  private CodecFactory codec() {
    Map<String, String> properties = table.view().state().properties();
    String level = TableProperties.MANIFEST_COMPRESSION_LEVEL;
    return switch (properties
        .getOrDefault(TableProperties.MANIFEST_COMPRESSION, "gzip")
        .toLowerCase(Locale.ROOT)) {
      case "uncompressed" -> CodecFactory.nullCodec();
      case "snappy" -> CodecFactory.snappyCodec();
      case "zstd" -> CodecFactory.zstandardCodec(PropertyUtil.propertyAsInt(properties, level, 1));
      default ->
          CodecFactory.deflateCodec(
              PropertyUtil.propertyAsInt(properties, level, USUAL_GZIP_LEVEL));
    };
  }

  private EncryptedOutputFile newFile() {
    String location = operations.metadataFileLocation(UUID.randomUUID() + "-m0.avro");
    created.add(location);
    return operations.encryption().encrypt(operations.io().newOutputFile(location));
  }
}

package dev.screed.iceberg.upkeep;

import dev.screed.error.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.Tasks;

/** Writes the entries of some manifests again, sorted, into manifests of the target size. */
final class NewManifests {
  private final List<String> created = new ArrayList<>();
  private final TableOperations operations;
  private final Map<String, String> codec = new HashMap<>();
  private final long target;

  NewManifests(UpkeepTable table) {
    Map<String, String> properties = table.view().state().properties();
    this.operations = table.operations();
    this.target = targetOf(table);
    codec.put(
        TableProperties.AVRO_COMPRESSION,
        properties.getOrDefault(
            TableProperties.MANIFEST_COMPRESSION, TableProperties.MANIFEST_COMPRESSION_DEFAULT));
    Optional.ofNullable(properties.get(TableProperties.MANIFEST_COMPRESSION_LEVEL))
        .ifPresent(level -> codec.put(TableProperties.AVRO_COMPRESSION_LEVEL, level));
  }

  static long targetOf(UpkeepTable table) {
    return PropertyUtil.propertyAsLong(
        table.view().state().properties(),
        TableProperties.MANIFEST_TARGET_SIZE_BYTES,
        TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
  }

  /** The inputs have one spec and one content. If it throws, it leaves no file. */
  List<ManifestFile> from(List<ManifestFile> inputs) throws IOException {
    try {
      return write(inputs, ManifestFormat.of(inputs.get(0), operations.current()));
    } catch (IOException | RuntimeException e) {
      Tasks.foreach(created).suppressFailureWhenFinished().run(operations.io()::deleteFile);
      throw e;
    }
  }

  private <F extends ContentFile<F>> List<ManifestFile> write(
      List<ManifestFile> inputs, ManifestFormat<F> format) throws IOException {
    long left = inputs.stream().mapToLong(ManifestChoice::liveFiles).sum();
    List<ManifestFile> outputs = new ArrayList<>();
    try (CloseableIterable<SortedEntries.Entry<F>> sorted =
        new SortedEntries<>(format, operations.io()).of(inputs)) {
      for (Iterator<SortedEntries.Entry<F>> entries = sorted.iterator(); entries.hasNext(); ) {
        ManifestWriter<F> writer = format.write(newFile(), codec);
        try (writer) {
          long written = 0;
          // A short rest joins the last manifest, or the next run would find a small one.
          do {
            entries.next().writeTo(writer);
            written++;
            left--;
          } while (entries.hasNext() && (writer.length() < target || 3 * left < 2 * written));
        }
        outputs.add(writer.toManifestFile());
      }
    }
    if (left != 0) {
      throw new Failure(
          "The manifests %s and the like do not have as many entries as the table records. One of them is damaged; restore it, and run again."
              .formatted(inputs.get(0).path()));
    }
    return outputs;
  }

  private EncryptedOutputFile newFile() {
    String location = operations.metadataFileLocation(UUID.randomUUID() + "-m0.avro");
    created.add(location);
    return operations.encryption().encrypt(operations.io().newOutputFile(location));
  }
}

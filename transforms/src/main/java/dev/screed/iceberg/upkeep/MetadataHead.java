package dev.screed.iceberg.upkeep;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.screed.error.FailureCauses;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a metadata file says of its table and its place in that table's history. The rest of the
 * file, which may be megabytes of snapshots, is stepped over.
 *
 * @param log the earlier versions, oldest first
 */
record MetadataHead(@Nullable String uuid, long updatedMillis, List<Version> log) {
  /** An earlier metadata file. */
  record Version(String location, long updatedMillis) {
    String name() {
      return nameOf(location);
    }
  }

  static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  static MetadataHead of(TableMetadata table) {
    return new MetadataHead(
        table.uuid(),
        table.lastUpdatedMillis(),
        table.previousFiles().stream()
            .map(one -> new Version(one.file(), one.timestampMillis()))
            .toList());
  }

  Optional<Version> parent() {
    return log.isEmpty() ? Optional.empty() : Optional.of(log.get(log.size() - 1));
  }

  /** Empty if the file is gone, or is no whole JSON, as when its writer was killed. */
  static Optional<MetadataHead> read(FileIO io, String location) throws IOException {
    try (InputStream stored = io.newInputFile(location).newStream();
        InputStream plain =
            TableMetadataParser.Codec.fromFileName(location) == TableMetadataParser.Codec.GZIP
                ? new GZIPInputStream(stored)
                : stored;
        JsonParser json = JsonUtil.mapper().createParser(plain)) {
      return json.nextToken() == JsonToken.START_OBJECT
          ? Optional.of(parse(json))
          : Optional.empty();
    } catch (JsonProcessingException | ZipException | EOFException e) {
      return Optional.empty();
    } catch (IOException | RuntimeException e) {
      if (FailureCauses.areMissingFile(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static MetadataHead parse(JsonParser json) throws IOException {
    String uuid = null;
    long updated = 0;
    List<Version> log = new ArrayList<>();
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      json.nextToken();
      switch (field) {
        case "table-uuid" -> uuid = json.getValueAsString();
        case "last-updated-ms" -> updated = json.getValueAsLong();
        case "metadata-log" -> {
          JsonNode entries = JsonUtil.mapper().readTree(json);
          entries.forEach(
              one ->
                  log.add(
                      new Version(
                          one.path("metadata-file").asText(), one.path("timestamp-ms").asLong())));
        }
        default -> json.skipChildren();
      }
    }
    return new MetadataHead(uuid, updated, log);
  }
}

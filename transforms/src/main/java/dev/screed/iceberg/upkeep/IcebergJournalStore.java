package dev.screed.iceberg.upkeep;

import dev.screed.config.Settings;
import dev.screed.model.NewFile;
import dev.screed.spi.JournalStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.InputFile;

/** A run's journal, through the table's own file access and so with its credentials. */
public record IcebergJournalStore(DelegateFileIO io, Settings settings, String folder)
    implements JournalStore {
  @Override
  public List<String> list() throws IOException {
    List<String> names = new ArrayList<>();
    new IcebergStore(io, settings)
        .list(
            folder, file -> names.add(file.location().substring(folder.length() + 1)), below -> {});
    return names;
  }

  @Override
  public Optional<byte[]> read(String name) throws IOException {
    InputFile file = io.newInputFile(locationOf(name));
    // Not every store says in the same way that a file to be read is missing.
    if (!file.exists()) {
      return Optional.empty();
    }
    try (InputStream in = file.newStream()) {
      return Optional.of(in.readAllBytes());
    }
  }

  @Override
  public void write(String name, byte[] content) throws IOException {
    try (OutputStream out = io.newOutputFile(locationOf(name)).createOrOverwrite()) {
      out.write(content);
    }
  }

  @Override
  public void delete(List<String> names) {
    io.deleteFiles(names.stream().map(this::locationOf).toList());
  }

  @Override
  public void clear() {
    io.deletePrefix(folder + "/");
  }

  @Override
  public boolean exists(NewFile output) {
    return io.newInputFile(output.location()).exists();
  }

  private String locationOf(String name) {
    return folder + "/" + name;
  }
}

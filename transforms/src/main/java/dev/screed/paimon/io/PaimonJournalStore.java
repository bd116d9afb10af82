package dev.screed.paimon.io;

import dev.screed.config.Settings;
import dev.screed.model.NewFile;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.JournalStore;
import dev.screed.spi.ListedFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;

/** A run's journal, through the table's own file access and so with its credentials. */
public record PaimonJournalStore(FileIO io, Path folder) implements JournalStore {
  @Override
  public List<String> list() throws IOException {
    return PaimonStoreFiles.entriesOf(io, folder).stream()
        .map(entry -> entry.getPath().getName())
        .toList();
  }

  @Override
  public Optional<byte[]> read(String name) throws IOException {
    try (InputStream in = io.newInputStream(new Path(folder, name))) {
      return Optional.of(in.readAllBytes());
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  @Override
  public void write(String name, byte[] content) throws IOException {
    try (OutputStream out = io.newOutputStream(new Path(folder, name), true)) {
      out.write(content);
    }
  }

  @Override
  public void delete(List<String> names) throws IOException {
    List<ListedFile> files =
        names.stream().map(name -> new ListedFile(folder + "/" + name, 0, 0)).toList();
    new PaimonStoreFiles(io, folder).delete(files, new DeletedFiles(Settings.builder().build()));
  }

  @Override
  public void clear() throws IOException {
    io.delete(folder, true);
  }

  @Override
  public boolean exists(NewFile output) throws IOException {
    return io.exists(new Path(output.location()));
  }
}

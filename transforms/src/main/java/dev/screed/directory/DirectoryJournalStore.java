package dev.screed.directory;

import dev.screed.directory.swap.SwapFolder;
import dev.screed.io.ParallelRequests;
import dev.screed.model.NewFile;
import dev.screed.spi.JournalStore;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/** A run's journal, in a hidden folder at the top of where its outputs go. */
record DirectoryJournalStore(SwapFolder folder) implements JournalStore {
  @Override
  public List<String> list() throws IOException {
    return List.copyOf(folder.list().keySet());
  }

  @Override
  public Optional<byte[]> read(String name) throws IOException {
    try (InputStream in = folder.store().open(folder.resolve(name))) {
      return Optional.of(in.readAllBytes());
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  @Override
  public void write(String name, byte[] content) throws IOException {
    try (OutputStream out = folder.store().create(folder.resolve(name), true)) {
      out.write(content);
    }
  }

  @Override
  public void delete(List<String> names) throws IOException {
    ParallelRequests.map(names, name -> folder.store().delete(folder.resolve(name), false));
  }

  @Override
  public void clear() throws IOException {
    folder.store().delete(folder.path(), true);
  }

  @Override
  public boolean exists(NewFile output) throws IOException {
    return folder.store().exists(new Path(output.location()));
  }

  @Override
  public boolean findsLeftovers() {
    return true;
  }
}

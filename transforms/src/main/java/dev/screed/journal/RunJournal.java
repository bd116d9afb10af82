package dev.screed.journal;

import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.error.Secrets;
import dev.screed.io.ParallelRequests;
import dev.screed.model.NewFile;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.JournalStore;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.commons.io.function.IORunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run's entries beside one table. A run is right without them, so no failure here stops it. */
public record RunJournal(JournalStore store, JournalKey key) {
  private static final Logger LOG = LoggerFactory.getLogger(RunJournal.class);

  /** Empty if it is missing or cannot be read. */
  public <R extends Record> Optional<R> read(String name, Class<R> type) {
    return quietly(
        "read",
        Optional.empty(),
        () -> {
          Optional<byte[]> sealed = store.read(name);
          return sealed.isEmpty()
              ? Optional.empty()
              : Optional.of(RecordCodec.fromArray(type, key.open(name, sealed.get())));
        });
  }

  public void write(String name, Record entry) {
    change("write", () -> store.write(name, seal(name, entry)));
  }

  public List<String> names() {
    return quietly("list", List.of(), store::list);
  }

  public void delete(List<String> names) {
    if (!names.isEmpty()) {
      change("tidy", () -> store.delete(names));
    }
  }

  public void clear() {
    change("remove", store::clear);
  }

  /** Those that are known to be there. */
  public List<NewFile> existing(List<NewFile> outputs) {
    return quietly(
        "check",
        List.of(),
        () ->
            ParallelRequests.map(
                    outputs, file -> store.exists(file) ? List.of(file) : List.<NewFile>of())
                .stream()
                .flatMap(List::stream)
                .toList());
  }

  private byte[] seal(String name, Record entry) throws IOException {
    try {
      return key.seal(name, RecordCodec.toArray(entry));
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private static void change(String verb, IORunnable work) {
    quietly(
        verb,
        false,
        () -> {
          work.run();
          return true;
        });
  }

  private static <T> T quietly(String verb, T otherwise, Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      if (FailureCauses.areInterrupt(e)) {
        throw new Failure("The run was interrupted.", Secrets.hide(e));
      }
      LOG.info("Cannot {} the run's journal, so a retry may repeat work", verb, Secrets.hide(e));
      return otherwise;
    }
  }
}

package dev.screed.rewrite;

import dev.screed.model.RewriteResult;
import dev.screed.spi.LeftoverOutputs;
import dev.screed.spi.ProgressMeter;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOSupplier;

/** Remembers the files that one attempt has created, so that only those are ever removed. */
public final class OutputTracker {

  private final Set<String> created = Collections.synchronizedSet(new LinkedHashSet<>());
  private final IOConsumer<String> deleter;
  private volatile ProgressMeter meter = ProgressMeter.NONE;

  /** {@code deleter} removes a file, which may not exist. */
  public OutputTracker(IOConsumer<String> deleter) {
    this.deleter = deleter;
  }

  /** Call it before the file is created, since a failed creation may leave one. */
  public void add(String location) {
    created.add(location);
    meter.creating(location);
  }

  public boolean forget(String location) {
    return created.remove(location);
  }

  public List<String> locations() {
    return List.copyOf(created);
  }

  /** Removes the files that came after the first {@code kept}, or as many of them as it can. */
  public void deleteAfter(int kept) throws IOException {
    List<String> locations = locations();
    IOUtils.close(
        locations.subList(kept, locations.size()).stream()
            .map(location -> (Closeable) () -> delete(location))
            .toArray(Closeable[]::new));
  }

  /**
   * Notes in the result all that the work has created. If it throws, that is removed, and what
   * cannot be is named in a suppressed {@link LeftoverOutputs}.
   */
  public RewriteResult keptOnlyIf(ProgressMeter follower, IOSupplier<RewriteResult> work)
      throws IOException {
    meter = follower;
    try {
      return work.get().withCreated(locations());
    } catch (IOException | RuntimeException | Error e) {
      try {
        deleteAfter(0);
      } catch (IOException cleanUp) {
        e.addSuppressed(new LeftoverOutputs(locations(), cleanUp));
      }
      throw e;
    }
  }

  private void delete(String location) throws IOException {
    try {
      deleter.accept(location);
    } catch (RuntimeException e) {
      throw new IOException(e);
    }
    forget(location);
  }
}

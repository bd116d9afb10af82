package dev.screed.testing;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Fails one chosen operation of a store or a catalog, before or after it takes effect. */
public final class Saboteur implements SteppedDisk.Watcher {
  private Predicate<String> chosen = operation -> false;
  private Supplier<IOException> fault = IOException::new;
  private @Nullable String fired;

  public synchronized void failAt(int nth, Supplier<IOException> with) {
    AtomicInteger count = new AtomicInteger();
    failWhen(operation -> count.incrementAndGet() == nth, with);
  }

  /** Operations read as {@code before create NAME}, {@code after close NAME} and so on. */
  public synchronized void failWhen(Predicate<String> operations, Supplier<IOException> with) {
    chosen = operations;
    fault = with;
    fired = null;
  }

  /** Fails nothing, and does something else whenever a file has been written. */
  public void afterEachClose(Runnable action) {
    failWhen(
        operation -> {
          if (operation.startsWith("after close")) {
            action.run();
          }
          return false;
        },
        IOException::new);
  }

  /** Stops, and returns the operation that it failed last, if it came to one. */
  public synchronized Optional<String> standDown() {
    chosen = operation -> false;
    return Optional.ofNullable(fired);
  }

  @Override
  public void before(String operation) throws IOException {
    consider("before " + operation);
  }

  @Override
  public void during(String operation) throws IOException {
    before(operation);
  }

  @Override
  public void after(String operation) throws IOException {
    consider("after " + operation);
  }

  private synchronized void consider(String operation) throws IOException {
    if (chosen.test(operation)) {
      fired = operation;
      throw fault.get();
    }
  }
}

package dev.screed.io;

import dev.screed.config.Settings;
import dev.screed.error.Secrets;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets the steps of a run share what it costs to connect, such as a catalog. A connection is closed
 * when it has been idle for a moment. After a failure, or a few minutes, it gets no new users.
 */
public final class SharedConnections {
  private static final Logger LOG = LoggerFactory.getLogger(SharedConnections.class);
  private static final Duration LIFETIME = Duration.ofMinutes(5);
  private static final Duration LINGER = Duration.ofSeconds(5);
  private static final Map<String, Entry> OPEN = new HashMap<>();
  private static final Executor LATER =
      CompletableFuture.delayedExecutor(LINGER.toMillis(), TimeUnit.MILLISECONDS, Runnable::run);

  /** A connection, which its user gives back by closing this. */
  public record Lease<C>(C connection, AutoCloseable end) implements Closeable {
    @Override
    public void close() throws IOException {
      try {
        end.close();
      } catch (IOException | RuntimeException e) {
        throw e;
      } catch (Exception e) {
        throw new IOException(e);
      }
    }
  }

  private static final class Entry {
    final Instant opened = Instant.now();
    final Lease<?> owned;
    int users;
    boolean retired;
    boolean watched;
    boolean usedSinceWatch;

    Entry(Lease<?> owned) {
      this.owned = owned;
    }
  }

  private SharedConnections() {}

  /** In a run of one table, sharing gains little, so each user has its own. */
  public static <C> Lease<C> lease(
      Settings settings, String key, Class<C> type, Callable<Lease<C>> open) throws Exception {
    return settings.manyTables() ? share(settings.runId() + key, type, open) : open.call();
  }

  private static synchronized <C> Lease<C> share(String key, Class<C> type, Callable<Lease<C>> open)
      throws Exception {
    Entry known = OPEN.get(key);
    if (known != null && known.opened.plus(LIFETIME).isBefore(Instant.now())) {
      retire(known);
    }
    Entry entry = known == null || known.retired ? new Entry(open.call()) : known;
    OPEN.put(key, entry);
    entry.users++;
    entry.usedSinceWatch = true;
    AtomicBoolean ended = new AtomicBoolean();
    return new Lease<>(
        type.cast(entry.owned.connection),
        () -> {
          if (!ended.getAndSet(true)) {
            release(entry);
          }
        });
  }

  /** Closes the idle ones now, and the others when their users are done. */
  public static synchronized void retireAll() {
    List.copyOf(OPEN.values()).forEach(SharedConnections::retire);
  }

  private static synchronized void release(Entry entry) {
    entry.users--;
    if (entry.retired) {
      closeIfIdle(entry);
    } else if (!entry.watched) {
      watch(entry);
    }
  }

  private static void watch(Entry entry) {
    entry.watched = true;
    entry.usedSinceWatch = false;
    LATER.execute(() -> lookAt(entry));
  }

  private static synchronized void lookAt(Entry entry) {
    if (!entry.retired && (entry.users > 0 || entry.usedSinceWatch)) {
      watch(entry);
    } else {
      retire(entry);
    }
  }

  private static void retire(Entry entry) {
    if (!entry.retired) {
      entry.retired = true;
      OPEN.values().remove(entry);
      closeIfIdle(entry);
    }
  }

  private static void closeIfIdle(Entry entry) {
    try {
      if (entry.users == 0) {
        entry.owned.close();
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot close a connection", Secrets.hide(e));
    }
  }
}

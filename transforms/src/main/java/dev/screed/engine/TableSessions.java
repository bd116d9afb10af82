package dev.screed.engine;

import dev.screed.config.Settings;
import dev.screed.error.Secrets;
import dev.screed.io.SharedConnections;
import dev.screed.spi.TableFigures;
import dev.screed.spi.TableSession;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects to a table when it is needed, and lets go of the one before. A session holds connections
 * to its catalog, and a database has fewer of those than a warehouse has tables.
 */
public final class TableSessions implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableSessions.class);

  /** A session reads its catalog file and secrets once, and those may be good for minutes only. */
  private static final Duration LIFETIME = Duration.ofMinutes(5);

  private record Opened(int table, TableSession session, Instant at) {}

  private final Settings settings;
  private final InstantSource clock;
  private @Nullable Opened open;

  public TableSessions(Settings settings) {
    // A dry run's session holds what its upkeep would have done, so it lasts.
    this(settings, settings.dryRun() ? InstantSource.fixed(Instant.EPOCH) : InstantSource.system());
  }

  TableSessions(Settings settings, InstantSource clock) {
    this.settings = settings;
    this.clock = clock;
  }

  /** Something that is done with a session. */
  interface Work<T> {
    T with(TableSession session) throws IOException;
  }

  /** Each retry has a new session, since the failure may have spoilt the old one's connections. */
  <T> T call(RunTable table, Retries retries, Work<T> work) throws Exception {
    return retries.call(() -> work.with(of(table)), this::reset);
  }

  /** After a failure, which may have spoilt a connection that other sessions share. */
  void reset() {
    close();
    SharedConnections.retireAll();
  }

  /** Null if they cannot be read. They only describe the table, so that stops nothing. */
  @Nullable TableFigures figuresOf(RunTable table) {
    Callable<Optional<TableFigures>> read =
        () ->
            call(table, Retries.brief(RunSignals.NONE), session -> Optional.of(session.figures()));
    return Problem.guard(read, problem -> Optional.empty()).orElse(null);
  }

  /** Good until the next call. */
  TableSession of(RunTable table) throws IOException {
    if (open == null
        || open.table != table.index()
        || !clock.instant().isBefore(open.at.plus(LIFETIME))) {
      close();
      TableSession session = TableKinds.connect(table.usable().orElseThrow(), settings);
      open = new Opened(table.index(), session, clock.instant());
    }
    return open.session;
  }

  @Override
  public void close() {
    try {
      if (open != null) {
        open.session.close();
      }
    } catch (IOException | RuntimeException e) {
      // The work is done by now, and its result must not be lost over a connection.
      LOG.warn("Cannot close a table", Secrets.hide(e));
    } finally {
      open = null;
    }
  }
}

package dev.screed.transforms;

import dev.screed.table.Secrets;
import dev.screed.table.Settings;
import dev.screed.table.TableKinds;
import dev.screed.table.TableSession;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects to each table when it is first needed, and closes them all together. */
final class Sessions implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);

  /** A session reads its catalog file and secrets once, and those may be good for minutes only. */
  private static final Duration LIFETIME = Duration.ofMinutes(5);

  private record Opened(TableSession session, Instant at) {}

  private final Map<Integer, Opened> open = new HashMap<>();
  private final Settings settings;
  private final InstantSource clock;

  Sessions(Settings settings) {
    this(settings, InstantSource.system());
  }

  Sessions(Settings settings, InstantSource clock) {
    this.settings = settings;
    this.clock = clock;
  }

  /** Good until the next call for the same table. */
  TableSession of(OpenTable table) throws IOException {
    Opened opened = open.get(table.index());
    if (opened != null && clock.instant().isBefore(opened.at.plus(LIFETIME))) {
      return opened.session;
    }
    TableSession session = TableKinds.connect(table.usable().orElseThrow(), settings);
    open.put(table.index(), new Opened(session, clock.instant()));
    if (opened != null) {
      close(opened);
    }
    return session;
  }

  @Override
  public void close() {
    open.values().forEach(Sessions::close);
    open.clear();
  }

  private static void close(Opened opened) {
    try {
      opened.session.close();
    } catch (IOException | RuntimeException e) {
      // The work is done by now, and its result must not be lost over a connection.
      LOG.warn("Cannot close a table", Secrets.hide(e));
    }
  }
}

package dev.screed.transforms;

import dev.screed.table.Settings;
import dev.screed.table.TableKinds;
import dev.screed.table.TableSession;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects to each table when it is first needed, and closes them all together. */
final class Sessions implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);

  private final Map<Integer, TableSession> open = new HashMap<>();
  private final Settings settings;

  Sessions(Settings settings) {
    this.settings = settings;
  }

  TableSession of(OpenTable table) throws IOException {
    TableSession session = open.get(table.index());
    if (session == null) {
      session = TableKinds.connect(table.usable().orElseThrow(), settings);
      open.put(table.index(), session);
    }
    return session;
  }

  @Override
  public void close() {
    for (TableSession session : open.values()) {
      try {
        session.close();
      } catch (IOException | RuntimeException e) {
        // The work is done by now, and its result must not be lost over a connection.
        LOG.warn("Cannot close a table", e);
      }
    }
    open.clear();
  }
}

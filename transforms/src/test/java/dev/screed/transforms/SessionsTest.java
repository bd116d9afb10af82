package dev.screed.transforms;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.table.Settings;
import dev.screed.table.TableKinds;
import dev.screed.table.TableRef;
import dev.screed.table.TableSession;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SessionsTest {
  @TempDir Path folder;

  @Test
  void sessionIsKeptForMinutesAndThenOpenedAnew() throws IOException {
    Settings settings = Settings.builder().inPlace(true).runId("run").build();
    TableRef ref = TableRef.path(folder.toString());
    OpenTable table = OpenTable.named(0, ref).pinnedAs(TableKinds.pin(0, ref, settings));
    AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);

    try (Sessions sessions = new Sessions(settings, now::get)) {
      TableSession first = sessions.of(table);
      now.set(Instant.EPOCH.plus(Duration.ofMinutes(4)));
      assertThat(sessions.of(table)).isSameAs(first);
      now.set(Instant.EPOCH.plus(Duration.ofMinutes(6)));
      assertThat(sessions.of(table)).isNotSameAs(first);
    }
  }
}

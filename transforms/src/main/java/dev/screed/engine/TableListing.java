package dev.screed.engine;

import dev.screed.error.Failure;
import dev.screed.model.FileBatch;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.spi.ListingNotes;
import dev.screed.spi.TableSession;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists one table's files in batches, each with a shuffle key that all files of its groups get. */
public final class TableListing {
  private static final Logger LOG = LoggerFactory.getLogger(TableListing.class);
  private static final int MOST_BUFFERED = 200_000;
  private static final int FILES_BETWEEN_CHECKS = 1000;

  /** The direct runner spends milliseconds on every key, so a table's groups share this many. */
  private static final int KEYS_PER_TABLE = 8;

  /**
   * Choosing among fewer files takes less time than more keys would cost. It must stay below {@link
   * #MOST_BUFFERED}, or a group could get two keys.
   */
  private static final int FEW_FILES = 20_000;

  private final Map<Integer, FileBatch.Builder> buffered = new HashMap<>();

  private final RunContext run;
  private final BiConsumer<Integer, FileBatch> out;
  private long count;

  public TableListing(RunContext run, BiConsumer<Integer, FileBatch> out) {
    this.run = run;
    this.out = out;
  }

  /** Returns the table with its listing's notes, or with a problem if the listing broke off. */
  public RunTable list(RunTable table) {
    if (table.usable().isEmpty()) {
      return table;
    }
    try (TableSessions sessions = new TableSessions(run.settings())) {
      RunTable measured = table.measured(sessions.figuresOf(table), null);
      if (!table.settings(run).rewritesData()) {
        return measured;
      }
      return Problem.guard(
          () -> {
            ListingNotes notes =
                sessions.call(table, Retries.patient(run.signals()), this::attempt);
            LOG.info("{}: listed {} data files", table.logName(), count);
            return measured.listedAs(notes);
          },
          problem -> measured.stoppedBy(problem, "list"));
    }
  }

  private ListingNotes attempt(TableSession session) throws IOException {
    if (count >= MOST_BUFFERED) {
      // What has been emitted cannot be taken back.
      throw new Failure("the store failed in the middle of the listing. Run again.");
    }
    count = 0;
    buffered.clear();
    ListingNotes listing = session.expand(this::add);
    flush();
    return listing;
  }

  private void add(Group group, LiveFile file) {
    buffered.computeIfAbsent(keyOf(group), key -> new FileBatch.Builder()).add(group, file);
    if (++count % FILES_BETWEEN_CHECKS == 0) {
      run.checkRunning();
    }
    if (count % MOST_BUFFERED == 0) {
      flush();
    }
  }

  private void flush() {
    // So few can only be the whole listing, which shares its key with those of other tables.
    boolean oneKey = count < FEW_FILES;
    Problem.handToRunner(
        () ->
            buffered.forEach(
                (key, batch) ->
                    out.accept(
                        oneKey ? -1 - run.laneOf(key / KEYS_PER_TABLE) : key,
                        batch.build(key / KEYS_PER_TABLE))));
    buffered.clear();
  }

  private static int keyOf(Group group) {
    return group.table() * KEYS_PER_TABLE
        + Math.floorMod(Objects.hash(group.partitionHash(), group.bucket()), KEYS_PER_TABLE);
  }
}

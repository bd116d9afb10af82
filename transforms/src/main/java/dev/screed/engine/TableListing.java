package dev.screed.engine;

import dev.screed.error.Failure;
import dev.screed.model.FileBatch;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.Listing;
import dev.screed.spi.ListingNotes;
import dev.screed.spi.TablePin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists tables' files in batches, each with a shuffle key that all files of its groups get. */
public final class TableListing implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableListing.class);
  private static final int MOST_BUFFERED = 200_000;
  private static final int FILES_BETWEEN_CHECKS = 1000;

  /** The direct runner spends milliseconds on every key, so groups share them. */
  private static final int FEWEST_KEYS = 8;

  /**
   * Choosing among fewer files takes less time than more keys would cost. It must stay below {@link
   * #MOST_BUFFERED}, or a group could get two keys.
   */
  private static final int FEW_FILES = 20_000;

  /**
   * Some of a large table's listing.
   *
   * @param work null if there is nothing left to list, and the table only travels on
   * @param keys among how many the table's groups are spread
   */
  public record Share(RunTable table, @Nullable Bytes work, int number, int keys) {
    Share(RunTable table) {
      this(table, null, 0, 0);
    }
  }

  /** A directory's listing has no snapshot behind it. */
  private record Basis(@Nullable Bytes pin, List<Bytes> shares) {}

  private final RunContext run;
  private final TableSessions sessions;
  private final BiConsumer<Integer, FileBatch> out;

  public TableListing(RunContext run, BiConsumer<Integer, FileBatch> out) {
    this.run = run;
    this.sessions = new TableSessions(run.settings());
    this.out = out;
  }

  /** Lists a small table, or divides a large one's listing. The first share is the table itself. */
  public List<Share> begin(RunTable opened) {
    RunTable resumed = new RetryMemory(run, opened, sessions).resume();
    if (!resumed.equals(opened)) {
      LOG.info("{}: goes on from the snapshot that an earlier attempt pinned", opened.logName());
      sessions.close();
    }
    RunTable table =
        resumed.before() != null || resumed.usable().isEmpty()
            ? resumed
            : resumed.measured(sessions.figuresOf(resumed), null);
    if (table.usable().isEmpty() || !table.settings(run).rewritesData()) {
      return List.of(new Share(table));
    }
    return Problem.guard(
        () -> listOrDivide(table), problem -> List.of(new Share(table.stoppedBy(problem, "list"))));
  }

  /** What the share has to say of its table, if anything: notes, or that the listing broke off. */
  public Optional<RunTable> list(Share share) {
    Bytes work = share.work;
    if (work == null) {
      return Optional.of(share.table);
    }
    Batches batches = new Batches(share.table, share.keys);
    return Problem.guard(
        () -> {
          ListingNotes notes =
              attempt(share.table, batches, session -> session.expandShare(work, batches::add));
          batches.flushToAllKeys(share.number);
          return Optional.of(share.table.noting(notes))
              .filter(table -> !notes.equals(ListingNotes.PLAIN));
        },
        problem -> Optional.of(share.table.stoppedBy(problem, "list")));
  }

  @Override
  public void close() {
    sessions.close();
  }

  private List<Share> listOrDivide(RunTable pinned) throws Exception {
    RunTable whole = identified(pinned, List.of());
    Batches batches = new Batches(whole, FEWEST_KEYS);
    Listing listing =
        attempt(
            whole, batches, session -> session.expand(run.bounds().filesInAShare(), batches::add));
    if (listing.shares().isEmpty()) {
      batches.flushWhole();
      LOG.info("{}: listed {} data files", pinned.logName(), batches.count);
      return List.of(new Share(whole.noting(listing.notes())));
    }
    LOG.info("{}: is listed in {} shares", pinned.logName(), listing.shares().size());
    RunTable divided = identified(pinned, listing.shares());
    int keys = Math.max(FEWEST_KEYS, listing.shares().size());
    return Stream.concat(
            Stream.of(new Share(divided.noting(listing.notes()))),
            IntStream.range(0, listing.shares().size())
                .mapToObj(i -> new Share(divided, listing.shares().get(i), i, keys)))
        .toList();
  }

  private static RunTable identified(RunTable table, List<Bytes> shares) {
    TablePin pin = table.usable().orElseThrow().pin();
    byte[] basis =
        RecordCodec.toArray(new Basis(pin.snapshotId() == null ? null : pin.state(), shares));
    return table.listedAs(
        new RunTable.Listed(
            UUID.nameUUIDFromBytes(basis).toString(),
            Math.max(1, shares.size()),
            ListingNotes.PLAIN));
  }

  private <T> T attempt(RunTable table, Batches batches, TableSessions.Work<T> work)
      throws Exception {
    return sessions.call(
        table,
        Retries.patient(run.signals()),
        session -> {
          batches.restart();
          return work.with(session);
        });
  }

  private final class Batches {
    private final Map<Integer, FileBatch.Builder> buffered = new HashMap<>();
    private final RunTable table;
    private final int keys;
    private long count;

    Batches(RunTable table, int keys) {
      this.table = table;
      this.keys = keys;
    }

    void restart() {
      if (count >= MOST_BUFFERED) {
        // What has been emitted cannot be taken back.
        throw new Failure("the store failed in the middle of the listing. Run again.");
      }
      count = 0;
      buffered.clear();
    }

    void add(Group group, LiveFile file) {
      batchOf(Math.floorMod(Objects.hash(group.partitionHash(), group.bucket()), keys))
          .add(group, file);
      if (++count % FILES_BETWEEN_CHECKS == 0) {
        run.checkRunning();
      }
      if (count % MOST_BUFFERED == 0) {
        flush(this::keyOf, null);
      }
    }

    /** A small table shares its one key with other tables. */
    void flushWhole() {
      if (count < FEW_FILES) {
        flush(slot -> -1 - run.laneOf(table.index()), 0);
      } else {
        flushToAllKeys(0);
      }
    }

    /** So every key learns that the share has ended, even one for which it has no files. */
    void flushToAllKeys(int share) {
      IntStream.range(0, keys).forEach(this::batchOf);
      flush(this::keyOf, share);
    }

    private FileBatch.Builder batchOf(int slot) {
      return buffered.computeIfAbsent(slot, any -> new FileBatch.Builder());
    }

    private int keyOf(int slot) {
      return table.index() * FEWEST_KEYS + slot;
    }

    private void flush(IntUnaryOperator key, @Nullable Integer ends) {
      Problem.handToRunner(
          () ->
              buffered.forEach(
                  (slot, batch) ->
                      out.accept(
                          key.applyAsInt(slot),
                          batch.build(table.index(), table.listing().id(), ends))));
      buffered.clear();
    }
  }
}

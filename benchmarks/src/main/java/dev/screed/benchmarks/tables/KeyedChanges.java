package dev.screed.benchmarks.tables;

import static java.util.stream.Collectors.toMap;

import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.types.RowKind;

/**
 * What the commits of a primary-key table write. Besides its new keys, each updates a tenth of the
 * keys of the one before.
 */
final class KeyedChanges {
  /** What sets one table's changes apart from another's. */
  enum Trait {
    /** Each commit deletes 2% of the keys of the last but one, half of them updated since. */
    DELETES,
    /** One update in five is older than the row that it updates. */
    LATE_UPDATES,
    /** An update has nulls in five or six of the twelve columns. */
    PARTIAL_UPDATES,
    /** The key, and so the bucket, is the session: a common prefix and 16 random hex digits. */
    SESSION_KEYS
  }

  private record Place(int day, int bucket, int commit) {
    static Place of(FileShape file, int commitsBefore) {
      return new Place(file.day(), file.bucket(), file.commit() - commitsBefore);
    }
  }

  private static final Duration DELAY = Duration.ofMinutes(1);
  private static final List<List<Integer>> LEFT_OUT =
      List.of(
          columns("country", "url", "session", "price", "score", "mobile"),
          columns("country", "url", "session", "price", "quantity"));

  private final List<FileShape> files;
  private final List<Trait> traits;
  private final Map<Place, FileShape> byPlace;

  KeyedChanges(List<FileShape> files, List<Trait> traits) {
    this.files = files;
    this.traits = traits;
    this.byPlace = files.stream().collect(toMap(file -> Place.of(file, 0), Function.identity()));
  }

  long rowsLeft() {
    return FileShape.rows(files)
        - files.stream()
            .flatMap(file -> deletedFrom(file).stream())
            .mapToLong(KeyedChanges::deletedRows)
            .sum();
  }

  Stream<GenericRow> rows(FileShape file, Predicate<GenericRow> inBucket) {
    Stream<GenericRow> deletes =
        deletedFrom(file).map(old -> deletes(old, inBucket)).orElseGet(Stream::empty);
    Stream<Event> updated =
        before(file, 1)
            .map(old -> events(old.head(old.rows() / 10), inBucket))
            .orElseGet(Stream::empty);
    return Stream.concat(deletes, withNewKeys(updated, file, inBucket));
  }

  /** Of as many of the bucket's newest keys as it adds, this commit updates every tenth. */
  Stream<GenericRow> rowsWithRecentUpdates(FileShape file, Predicate<GenericRow> inBucket) {
    FileShape old = before(file, 1).orElseThrow();
    long recent = old.firstId() + old.rows() - file.rows();
    return withNewKeys(
        events(old, inBucket).filter(event -> event.id() >= recent && event.id() % 10 == 0),
        file,
        inBucket);
  }

  private Stream<GenericRow> withNewKeys(
      Stream<Event> updated, FileShape file, Predicate<GenericRow> inBucket) {
    return Stream.concat(updated.map(this::update), events(file, inBucket).map(PaimonEvents::row));
  }

  private GenericRow update(Event event) {
    boolean late = traits.contains(Trait.LATE_UPDATES) && event.id() % 5 == 0;
    GenericRow row = PaimonEvents.row(event.revised(late ? DELAY.negated() : DELAY));
    if (traits.contains(Trait.PARTIAL_UPDATES)) {
      LEFT_OUT.get((int) (event.id() % 2)).forEach(column -> row.setField(column, null));
    }
    return row;
  }

  /** As in a database's change stream, a delete carries the whole row. */
  private Stream<GenericRow> deletes(FileShape old, Predicate<GenericRow> inBucket) {
    int first = old.rows() / 10 - deletedRows(old) / 2;
    return events(old.head(first + deletedRows(old)), inBucket)
        .filter(event -> event.id() >= old.firstId() + first)
        .map(
            event -> {
              GenericRow row = PaimonEvents.row(event);
              row.setRowKind(RowKind.DELETE);
              return row;
            });
  }

  private Stream<Event> events(FileShape file, Predicate<GenericRow> inBucket) {
    return traits.contains(Trait.SESSION_KEYS)
        ? Event.of(file, user -> true).map(event -> event.inSession(session(event.id(), inBucket)))
        : PaimonEvents.events(file, inBucket);
  }

  private Optional<FileShape> deletedFrom(FileShape file) {
    return traits.contains(Trait.DELETES) ? before(file, 2) : Optional.empty();
  }

  private Optional<FileShape> before(FileShape file, int commits) {
    return Optional.ofNullable(byPlace.get(Place.of(file, commits)));
  }

  private static int deletedRows(FileShape file) {
    return file.rows() / 50;
  }

  private static String session(long id, Predicate<GenericRow> inBucket) {
    SplittableRandom random = new SplittableRandom(id);
    GenericRow probe = new GenericRow(PaimonEvents.COLUMNS.size());
    int column = PaimonEvents.COLUMNS.indexOf("session");
    String session;
    do {
      session = "session-" + HexFormat.of().toHexDigits(random.nextLong());
      probe.setField(column, BinaryString.fromString(session));
    } while (!inBucket.test(probe));
    return session;
  }

  private static List<Integer> columns(String... names) {
    return Stream.of(names).map(PaimonEvents.COLUMNS::indexOf).toList();
  }
}

package dev.screed.paimon.merge;

import static dev.screed.paimon.merge.TwinValues.oneOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.engine.InlineRun;
import dev.screed.paimon.PaimonTable;
import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Mode;
import dev.screed.testing.Corpus;
import dev.screed.transforms.Compact;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;

/** One seed's table and history. Screed compacts the table, and Paimon a copy of it. */
final class TwinScenario {
  /** A run of Screed, and whether the table then had a changelog to show, and vectors. */
  record Run(Mode mode, List<Report.GroupRow> pieces, boolean changelog, boolean vectors) {}

  private final List<String> story = new ArrayList<>();
  private final Random random;
  private final TwinDraw.Table drawn;
  private final TwinChanges changes;

  TwinScenario(long seed) {
    // Neighbouring seeds would give a Random much the same first draw.
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.drawn = new TwinDraw(seed, random).table();
    this.changes = new TwinChanges(drawn, random);
  }

  List<Run> play(Path folder) throws Exception {
    PaimonTable table = withHistory(folder.resolve("table"));
    List<Run> runs = new ArrayList<>();
    PaimonTable twin;
    // In a second round, Screed reads its own files.
    do {
      write(random.nextInt(1, 5), table);
      twin = new PaimonTable(Corpus.copy(table.folder(), folder.resolve("twin" + runs.size())));
      runs.add(compactBoth(table, twin));
    } while (runs.size() < 2 && random.nextInt(3) == 0);

    for (Mode mode : List.of(Mode.MINOR, Mode.FULL)) {
      write(1, table, twin);
      long ours = table.latest().id();
      long theirs = twin.latest().id();
      story.add("Paimon compacts both, " + mode);
      table.compactWithPaimon(mode);
      twin.compactWithPaimon(mode);
      checkSameToReaders(table, ours, twin, theirs);
    }
    return runs;
  }

  private PaimonTable withHistory(Path folder) throws Exception {
    Schema.Builder schema =
        Schema.newBuilder()
            .primaryKey(drawn.key())
            .partitionKeys(drawn.partitionKey())
            .options(drawn.options());
    drawn.columns().forEach(column -> schema.column(column.name(), column.type()));
    PaimonTable table = PaimonTable.create(folder, schema);
    PaimonTable.write(table.load(), changes.firstLoad());
    int levels = oneOf(random, 0, 1, 1, 2, 3, 3);
    int evolvesAt = random.nextInt(8);
    for (int level = 0; level < levels; level++) {
      write(level == 0 ? random.nextInt(2) : random.nextInt(1, 3), table);
      story.add("Paimon compacts");
      table.compactWithPaimon(Mode.MINOR);
      if (level == evolvesAt) {
        List<SchemaChange> evolution = changes.evolve();
        story.add(
            "alter " + evolution.stream().map(one -> one.getClass().getSimpleName()).toList());
        table.alter(evolution.toArray(SchemaChange[]::new));
      }
    }
    for (var option : drawn.laterOptions().entrySet()) {
      write(1, table);
      table.alter(SchemaChange.setOption(option.getKey(), option.getValue()));
    }
    return table;
  }

  private void write(int commits, PaimonTable... tables) throws Exception {
    for (int commit = 0; commit < commits; commit++) {
      List<GenericRow> rows = changes.commit();
      story.add("write " + rows.size());
      for (PaimonTable table : tables) {
        PaimonTable.write(table.load(), rows);
      }
    }
  }

  private Run compactBoth(PaimonTable table, PaimonTable twin) throws Exception {
    Mode mode = oneOf(random, Mode.FULL, Mode.FULL, Mode.MAJOR, Mode.MINOR, Mode.MINOR);
    int shards = random.nextInt(1, 9);
    // Rewriting a file that Paimon leaves alone would drop its expired rows sooner.
    boolean expires = drawn.options().containsKey("record-level.expire-time");
    boolean allAvro = random.nextBoolean() && !expires;
    // Even Paimon's merge can change what readers see of a fold: a minor one folds the newer rows
    // first, and a lookup folds a key's only row.
    boolean changesRows =
        expires || (drawn.folds() && (mode == Mode.MINOR || drawn.duty().looksUp()));
    boolean verify = random.nextInt(4) == 0 && !changesRows;
    story.add(
        "Screed: %s, %d shards, all Avro %s, verify %s".formatted(mode, shards, allAvro, verify));
    long before = table.latest().id();
    List<ManifestEntry> inputs = table.entries();
    Set<String> old = Set.copyOf(table.names());

    Compact compact = table.compact().withMode(mode).withRewriteAllAvro(allAvro).withVerify(verify);
    InlineRun.Rows report = InlineRun.onShards(compact, shards);
    compactWithPaimon(twin, mode, inputs);

    story.add(
        report.pieces().stream().map(piece -> piece.rewritePath().label()).toList().toString());
    InlineRun.Ending ending = InlineRun.Ending.of(report.table(), report.pieces());
    assertThat(ending.errors()).isEmpty();
    assertThat(ending.status()).isIn(Status.COMPACTED, Status.NOTHING_TO_DO);
    TwinReading ours = new TwinReading(table);
    ours.checkLevelsAreSortedRuns();
    checkSame(
        "stored rows",
        ours.storedRows(old),
        new TwinReading(twin).storedRows(Set.copyOf(twin.names())));
    boolean changelog = checkSameToReaders(table, before, twin, before);
    checkPaths(report.pieces(), table.load(), inputs);
    return new Run(mode, report.pieces(), changelog, !table.filesWithVectors().isEmpty());
  }

  /** Paimon has no major mode, which merges whole the buckets that a minor one would touch. */
  private static void compactWithPaimon(PaimonTable twin, Mode mode, List<ManifestEntry> files)
      throws Exception {
    if (mode != Mode.MAJOR) {
      twin.compactWithPaimon(mode);
      return;
    }
    twin.compactBucketsWithPaimon(
        Mode.FULL,
        bucket ->
            files.stream()
                .filter(file -> file.partition().equals(bucket.partition()))
                .anyMatch(file -> file.bucket() == bucket.bucket() && file.level() == 0));
  }

  private void checkPaths(
      List<Report.GroupRow> pieces, FileStoreTable table, List<ManifestEntry> inputs) {
    boolean mayDecline =
        inputs.stream().anyMatch(file -> file.file().fileFormat().equals("orc"))
            || table.rowType().getFields().stream()
                .anyMatch(field -> field.toString().contains(TwinDraw.SPARE + "` BIGINT"));
    for (Report.GroupRow piece : pieces) {
      assertThat(piece.rewritePath().label())
          .as("the path of %s", piece)
          .isIn(drawn.folds() ? "fold" : "deduplicate", "promote");
      if (!mayDecline) {
        assertThat(piece.declined()).as("why the fast paths declined").isEmpty();
      }
    }
  }

  /** Returns whether there was a changelog to compare. */
  private static boolean checkSameToReaders(
      PaimonTable table, long snapshot, PaimonTable twin, long twinSnapshot) throws Exception {
    TwinReading ours = new TwinReading(table);
    TwinReading theirs = new TwinReading(twin);
    checkSame("rows", ours.rows(), theirs.rows());
    List<String> changelog = ours.changelogAfter(snapshot);
    checkSame("changelogs", changelog, theirs.changelogAfter(twinSnapshot));
    return !changelog.isEmpty();
  }

  /** Shows only the first rows from where they part. */
  static void checkSame(String what, List<String> ours, List<String> theirs) {
    int same = 0;
    while (same < Math.min(ours.size(), theirs.size()) && ours.get(same).equals(theirs.get(same))) {
      same++;
    }
    assertThat(ours.stream().skip(same).limit(2).toList())
        .as("%s from %d on, of %d and the twin's %d", what, same, ours.size(), theirs.size())
        .isEqualTo(theirs.stream().skip(same).limit(2).toList());
  }

  @Override
  public String toString() {
    return drawn + "\n" + String.join("; ", story);
  }
}

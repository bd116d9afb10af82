package dev.screed.upkeep;

import dev.screed.config.Settings;
import dev.screed.error.Failure;
import dev.screed.io.NameSet;
import dev.screed.spi.FileInventory;
import dev.screed.spi.StreamingWriter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides whether a search for orphans may be acted on. It runs when the whole listing is over,
 * loads the table again, and reads whatever the search has not. So every root that the table has
 * after the listing has been read to its end.
 */
public final class OrphanJudge {
  private static final int ATTEMPTS = 6;
  private static final Duration FIRST_PAUSE = Duration.ofMillis(50);

  private final NameSet.Builder spared = new NameSet.Builder();
  private final FileInventory inventory;
  private final Settings settings;
  private final List<Trail> trails;
  private final Runnable checkRunning;

  public OrphanJudge(
      FileInventory inventory, Settings settings, List<Trail> trails, Runnable checkRunning) {
    this.inventory = inventory;
    this.settings = settings;
    this.trails = trails;
    this.checkRunning = checkRunning;
  }

  /** Throws if nothing may be deleted. */
  public OrphanVerdict judge() throws IOException {
    if (trails.stream().mapToLong(Trail::leadBalance).sum() != 0) {
      throw new Failure(OrphanVerdict.INCOMPLETE);
    }
    FileInventory.Doubts doubts = inventory.review(all(Trail::signs).toList());
    doubts.files().forEach(this::spare);
    FileInventory.Roots roots = catchUp(doubts.references());
    // A dry run began with the files that its earlier tasks would have left.
    if (!settings.dryRun()) {
      roots.files().forEach(this::spare);
    }
    checkListing(roots);
    StreamingWriter oldest =
        Stream.concat(roots.writers().stream(), lostWriters(roots))
            .filter(writer -> writer.mayReturn(settings))
            .min(Comparator.comparingLong(StreamingWriter::committedMillis))
            .orElse(null);
    return new OrphanVerdict(spared.toBytes(), receipts(), oldest, doubts.warnings());
  }

  /** Those whose last commit a rival's expiry has removed during the search. */
  private Stream<StreamingWriter> lostWriters(FileInventory.Roots now) {
    Set<String> known =
        now.writers().stream().map(StreamingWriter::name).collect(Collectors.toSet());
    return all(Trail::writers).filter(writer -> !known.contains(writer.name()));
  }

  private FileInventory.Roots catchUp(List<FileInventory.Reference> doubtful) throws IOException {
    ReferenceWalk walk = new ReferenceWalk(taking(this::spare, this::spare), checkRunning);
    all(Trail::manifestsRead).forEach(walk.manifestsRead::add);
    if (trails.stream().noneMatch(Trail::manifestVanished)) {
      all(Trail::rootsRead).forEach(walk.rootsRead::add);
    }
    Set<String> whole = Set.copyOf(walk.rootsRead);
    for (int attempt = 1; ; attempt++) {
      FileInventory.Roots roots = inventory.roots();
      walk.manifests.clear();
      Optional<String> root =
          walk.readRoots(
              inventory, Stream.concat(roots.references().stream(), doubtful.stream()).toList());
      Optional<String> manifest = walk.readManifests(inventory, walk.manifests.values());
      if (manifest.isEmpty()) {
        whole = Set.copyOf(walk.rootsRead);
      }
      walk.rootsRead.retainAll(whole);
      Optional<String> vanished = root.or(() -> manifest);
      if (vanished.isEmpty()) {
        return roots;
      } else if (attempt == ATTEMPTS) {
        throw new Failure(
            "the table refers to %s, which is missing, so its files cannot be told from orphans. If an expiry is under way, run again after it. Otherwise restore the file, or expire the snapshots that name it."
                .formatted(vanished.get()));
      }
      pause(attempt);
    }
  }

  /** A file may also be missing because its snapshot has expired since the search began. */
  private void checkListing(FileInventory.Roots now) throws IOException {
    NameSet.Builder gathered = new NameSet.Builder();
    trails.forEach(trail -> gathered.addAll(trail.missing()));
    NameSet missing = gathered.build();
    if (missing.isEmpty()) {
      return;
    }
    TableFolderPath folder = new TableFolderPath(inventory.root());
    Consumer<String> check =
        location -> {
          if (missing.contains(NameSet.hashOfName(location)) && folder.holds(location)) {
            throw new Failure(
                "the listing of %s lacks %s, which the table needs, so the listing cannot be trusted. If that file is lost, restore it, or expire the snapshots that name it. Otherwise run again."
                    .formatted(inventory.root(), location));
          }
        };
    Set<String> first = all(Trail::firstRoots).collect(Collectors.toSet());
    ReferenceWalk walk = new ReferenceWalk(taking(check, location -> {}), checkRunning);
    walk.readRoots(
        inventory, now.references().stream().filter(root -> first.contains(root.id())).toList());
    walk.readManifests(inventory, walk.manifests.values());
  }

  private List<Long> receipts() {
    long[] sums =
        new long[trails.stream().mapToInt(trail -> trail.receipts().size()).max().orElse(0)];
    for (Trail trail : trails) {
      for (int lane = 0; lane < trail.receipts().size(); lane++) {
        sums[lane] += trail.receipts().get(lane);
      }
    }
    return Arrays.stream(sums).boxed().toList();
  }

  private <T> Stream<T> all(Function<Trail, List<T>> part) {
    return trails.stream().flatMap(trail -> part.apply(trail).stream());
  }

  private void spare(String location) {
    spared.add(NameSet.hashOfName(location));
  }

  private static FileInventory.Reached taking(
      Consumer<String> required, Consumer<String> optional) {
    return new FileInventory.Reached() {
      @Override
      public void required(String location) {
        required.accept(location);
      }

      @Override
      public void optional(String location) {
        optional.accept(location);
      }
    };
  }

  private static void pause(int attempt) throws InterruptedIOException {
    try {
      Thread.sleep(FIRST_PAUSE.toMillis() << (attempt - 1));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The run was interrupted.");
    }
  }
}

package dev.screed.upkeep;

import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.io.ParallelRequests;
import dev.screed.serde.Bytes;
import dev.screed.spi.FileInventory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Reads roots and manifests, many at once and each once. One that has vanished stays unread. */
final class ReferenceWalk {
  /** Between two rounds, results are sent on and a stop is noticed. */
  static final int ROUND = 128;

  final Set<String> rootsRead = ConcurrentHashMap.newKeySet();
  final Set<String> manifestsRead = ConcurrentHashMap.newKeySet();

  /** All that the roots have named. */
  final Map<String, FileInventory.Reference> manifests = new ConcurrentHashMap<>();

  private final FileInventory.Reached files;
  private final Runnable afterRound;

  private interface Reading {
    void read(FileInventory.Reference reference) throws IOException;
  }

  ReferenceWalk(FileInventory.Reached files, Runnable afterRound) {
    this.files = files;
    this.afterRound = afterRound;
  }

  /** Returns why one could not be read, if any has vanished. */
  Optional<String> readRoots(FileInventory inventory, Collection<FileInventory.Reference> roots)
      throws IOException {
    BiConsumer<String, Supplier<Bytes>> named =
        (id, payload) ->
            manifests.computeIfAbsent(id, key -> new FileInventory.Reference(id, payload.get()));
    return read(roots, rootsRead, root -> inventory.readRoot(root, files, named));
  }

  /** As {@link #readRoots}. */
  Optional<String> readManifests(
      FileInventory inventory, Collection<FileInventory.Reference> wanted) throws IOException {
    return read(wanted, manifestsRead, manifest -> inventory.readManifest(manifest, files));
  }

  private Optional<String> read(
      Collection<FileInventory.Reference> wanted, Set<String> done, Reading reading)
      throws IOException {
    List<FileInventory.Reference> unread =
        wanted.stream().filter(one -> !done.contains(one.id())).toList();
    List<Optional<String>> vanished = new ArrayList<>();
    for (int from = 0; from < unread.size(); from += ROUND) {
      List<FileInventory.Reference> round =
          unread.subList(from, Math.min(unread.size(), from + ROUND));
      vanished.addAll(ParallelRequests.map(round, one -> readOne(one, done, reading)));
      afterRound.run();
    }
    return vanished.stream().flatMap(Optional::stream).findFirst();
  }

  private static Optional<String> readOne(
      FileInventory.Reference reference, Set<String> done, Reading reading) throws IOException {
    try {
      reading.read(reference);
      done.add(reference.id());
      return Optional.empty();
    } catch (IOException | RuntimeException e) {
      if (!FailureCauses.areMissingFile(e)) {
        throw e;
      }
      return Optional.of(reference.id() + " (" + Failure.describe(e) + ")");
    }
  }
}

package dev.screed.upkeep;

import dev.screed.config.Settings;
import dev.screed.io.NameSet;
import dev.screed.io.ParallelRequests;
import dev.screed.serde.Bytes;
import dev.screed.spi.FileInventory;
import dev.screed.spi.ListedFile;
import dev.screed.spi.StreamingWriter;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/**
 * One worker's part in a search for orphans. The search has three rounds, and each hands its leads
 * to the next, spread over the lanes. The first asks for the table's roots and lists its folder.
 * The second reads the roots and lists the subfolders. The last reads the manifests and lists the
 * rest. After a failure, a call may be made again with another inventory, and goes on where it was.
 */
public final class OrphanSearch {
  private final Set<String> foldersListed = ConcurrentHashMap.newKeySet();
  private final Set<String> foldersFound = ConcurrentHashMap.newKeySet();
  private final Set<ListedFile> signs = ConcurrentHashMap.newKeySet();
  private final long cutoffMillis;
  private final TableFolderPath folder;
  private final SearchOutput out;
  private final int laneCount;
  private final Lanes lanes;
  private final Runnable afterRound;
  private final ReferenceWalk walk;

  /** {@code checkRunning} throws once the run is stopped. */
  public OrphanSearch(
      String root, Settings settings, int laneCount, SearchOutput out, Runnable checkRunning) {
    this.cutoffMillis = settings.orphanCutoff().toEpochMilli();
    this.folder = new TableFolderPath(root);
    this.out = out;
    this.laneCount = laneCount;
    this.lanes = new Lanes(folder, laneCount);
    this.afterRound =
        () -> {
          checkRunning.run();
          lanes.drain(out);
        };
    this.walk = new ReferenceWalk(lanes, afterRound);
  }

  public void begin(FileInventory inventory) throws IOException {
    FileInventory.Roots roots = inventory.roots();
    roots.files().forEach(lanes::optional);
    list(inventory, List.of(inventory.root()));
    long sent = handOn(roots.references());
    List<String> ids = roots.references().stream().map(FileInventory.Reference::id).toList();
    end(ids, roots.writers(), false, sent);
  }

  public void readRoots(FileInventory inventory, List<Leads> leads) throws IOException {
    // A root that has vanished is not in the trail, so the verdict reads it if the table has it.
    walk.readRoots(inventory, referencesOf(leads));
    list(inventory, foldersOf(leads));
    end(List.of(), List.of(), false, handOn(walk.manifests.values()) - tokensOf(leads));
  }

  public void readManifests(FileInventory inventory, List<Leads> leads) throws IOException {
    boolean vanished = walk.readManifests(inventory, referencesOf(leads)).isPresent();
    foldersFound.addAll(foldersOf(leads));
    while (!foldersListed.containsAll(foldersFound)) {
      list(inventory, foldersFound);
    }
    end(List.of(), List.of(), vanished, -tokensOf(leads));
  }

  private void list(FileInventory inventory, Collection<String> folders) throws IOException {
    List<String> unlisted = folders.stream().filter(one -> !foldersListed.contains(one)).toList();
    for (int from = 0; from < unlisted.size(); from += ReferenceWalk.ROUND) {
      ParallelRequests.map(
          unlisted.subList(from, Math.min(unlisted.size(), from + ReferenceWalk.ROUND)),
          one -> {
            inventory.list(one, file -> sight(inventory, file), foldersFound::add);
            return foldersListed.add(one);
          });
      afterRound.run();
    }
  }

  private void sight(FileInventory inventory, ListedFile file) {
    String path = folder.below(file.location());
    FileInventory.Role role = inventory.roleOf(path);
    if (role == FileInventory.Role.SIGN) {
      signs.add(file);
    }
    boolean stranger = role == FileInventory.Role.STRANGER;
    // A store that knows no time gives 0.
    boolean old = file.modifiedMillis() > 0 && file.modifiedMillis() < cutoffMillis;
    boolean suspect = stranger || (old && role != FileInventory.Role.KEPT);
    lanes.listed(
        file.location(),
        suspect
            ? new Sightings.Suspect(path, file.bytes(), file.modifiedMillis(), stranger)
            : null);
  }

  /** Returns the sum of the tokens. Equal leads of different workers meet in one lane. */
  private long handOn(Collection<FileInventory.Reference> references) {
    Map<Integer, List<String>> folders =
        foldersFound.stream().collect(Collectors.groupingBy(this::laneOf));
    Map<Integer, List<FileInventory.Reference>> unread =
        references.stream().collect(Collectors.groupingBy(one -> laneOf(one.id())));
    long tokens = 0;
    for (int lane = 0; lane < laneCount; lane++) {
      if (folders.containsKey(lane) || unread.containsKey(lane)) {
        long token = ThreadLocalRandom.current().nextLong();
        out.leads(
            lane,
            new Leads(
                folders.getOrDefault(lane, List.of()),
                unread.getOrDefault(lane, List.of()),
                token));
        tokens += token;
      }
    }
    return tokens;
  }

  private int laneOf(String lead) {
    return Math.floorMod(NameSet.hash(lead), laneCount);
  }

  private void end(
      List<String> firstRoots,
      List<StreamingWriter> writers,
      boolean manifestVanished,
      long leadBalance) {
    List<Long> receipts = lanes.close(out);
    out.trail(
        new Trail(
            firstRoots,
            writers,
            List.copyOf(walk.rootsRead),
            List.copyOf(walk.manifestsRead),
            manifestVanished,
            List.copyOf(signs),
            Bytes.EMPTY,
            leadBalance,
            receipts,
            null));
  }

  private static Collection<FileInventory.Reference> referencesOf(List<Leads> leads) {
    Map<String, FileInventory.Reference> byId = new HashMap<>();
    leads.forEach(some -> some.references().forEach(one -> byId.put(one.id(), one)));
    return byId.values();
  }

  private static List<String> foldersOf(List<Leads> leads) {
    return leads.stream().flatMap(some -> some.folders().stream()).toList();
  }

  private static long tokensOf(List<Leads> leads) {
    return leads.stream().mapToLong(Leads::token).sum();
  }
}

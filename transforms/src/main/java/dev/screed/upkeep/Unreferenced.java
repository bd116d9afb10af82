package dev.screed.upkeep;

import dev.screed.io.NameSet;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Listed files of one lane that the search found no reference to.
 *
 * @param receipt the sum of the tokens of all sightings from which that was concluded
 */
public record Unreferenced(int lane, long receipt, List<Sightings.Suspect> files) {
  private static final int MOST_FILES = 20_000;

  /** Compares a lane's sightings and returns its trail. Flink lets them be walked only once. */
  public static Trail find(int lane, Iterable<Bytes> batches, Consumer<Unreferenced> out) {
    NameSet.Builder allLive = new NameSet.Builder();
    NameSet.Builder allRequired = new NameSet.Builder();
    NameSet.Builder allListed = new NameSet.Builder();
    List<Bytes> suspects = new ArrayList<>();
    long receipt = 0;
    for (Bytes batch : batches) {
      Sightings seen = RecordCodec.decode(Sightings.class, batch);
      allLive.addAll(seen.live());
      allRequired.addAll(seen.required());
      allListed.addAll(seen.listed());
      suspects.add(seen.suspects());
      receipt += seen.token();
    }
    NameSet live = allLive.build();
    NameSet required = allRequired.build();
    // A folder whose listing was tried again shows some files twice.
    Map<String, Sightings.Suspect> unreferenced = new TreeMap<>();
    for (Bytes packed : suspects) {
      for (Sightings.Suspect file : Sightings.unpack(packed)) {
        long name = NameSet.hashOfName(file.path());
        if (!live.contains(name) && !required.contains(name)) {
          unreferenced.put(file.path(), file);
        }
      }
    }
    List<Sightings.Suspect> files = List.copyOf(unreferenced.values());
    for (int from = 0; from < files.size(); from += MOST_FILES) {
      out.accept(
          new Unreferenced(
              lane, receipt, files.subList(from, Math.min(files.size(), from + MOST_FILES))));
    }
    NameSet listed = allListed.build();
    NameSet.Builder missing = new NameSet.Builder();
    required.hashes().filter(name -> !listed.contains(name)).forEach(missing::add);
    return Trail.lacking(missing.toBytes());
  }
}

package dev.screed.upkeep;

import dev.screed.serde.Bytes;

/** Takes what a worker finds in one table's search for orphans, on the worker's own thread. */
public interface SearchOutput {
  void leads(int lane, Leads leads);

  /** An encoded {@link Sightings}, which is several times smaller than the record. */
  void sightings(int lane, Bytes sightings);

  void trail(Trail trail);
}

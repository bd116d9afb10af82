package dev.screed.upkeep;

import dev.screed.serde.Bytes;
import java.util.ArrayList;
import java.util.List;

/** Holds what a search sends on, where one thread plays all its rounds in one lane. */
public final class SearchMail implements SearchOutput {
  private final List<Leads> leads = new ArrayList<>();
  private final List<Bytes> sightings = new ArrayList<>();
  private final List<Trail> trails = new ArrayList<>();

  @Override
  public void leads(int lane, Leads found) {
    leads.add(found);
  }

  @Override
  public void sightings(int lane, Bytes seen) {
    sightings.add(seen);
  }

  @Override
  public void trail(Trail trail) {
    trails.add(trail);
  }

  public List<Leads> takeLeads() {
    List<Leads> taken = List.copyOf(leads);
    leads.clear();
    return taken;
  }

  /** Adds the comparison's trail. */
  public List<Unreferenced> compare() {
    List<Unreferenced> unreferenced = new ArrayList<>();
    trails.add(Unreferenced.find(0, sightings, unreferenced::add));
    return unreferenced;
  }

  public List<Trail> trails() {
    return trails;
  }
}

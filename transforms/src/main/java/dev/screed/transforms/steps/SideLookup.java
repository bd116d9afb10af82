package dev.screed.transforms.steps;

import static java.util.Objects.requireNonNull;

import dev.screed.engine.RunTable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.jspecify.annotations.Nullable;

/**
 * A side input by table. Each copy of a step walks it once, and not once for each element. That is
 * safe, since a runner that computes a side input again also makes new copies of its readers.
 */
public final class SideLookup<E, V> implements Serializable {
  private static final long serialVersionUID = 1L;

  private interface Indexing<E, V> extends Serializable {
    void add(E element, Map<Integer, V> index);
  }

  private final PCollectionView<Iterable<E>> view;
  private final Indexing<E, V> indexing;
  private transient @Nullable Map<Integer, V> index;

  private SideLookup(String name, PCollection<E> elements, Indexing<E, V> indexing) {
    this.view = elements.apply(name, View.asIterable());
    this.indexing = indexing;
  }

  /** Each table, with all that the shares of its listing have said of it. */
  public static SideLookup<RunTable, RunTable> ofTables(PCollection<RunTable> tables) {
    return new SideLookup<>(
        "Tables", tables, (table, all) -> all.merge(table.index(), table, RunTable::and));
  }

  static <T> SideLookup<KV<Integer, T>, List<T>> ofLists(
      String name, PCollection<KV<Integer, T>> entries) {
    return new SideLookup<>(
        name,
        entries,
        (entry, all) ->
            all.computeIfAbsent(entry.getKey(), table -> new ArrayList<>()).add(entry.getValue()));
  }

  PCollectionView<Iterable<E>> view() {
    return view;
  }

  Map<Integer, V> in(DoFn<?, ?>.ProcessContext context) {
    if (index == null) {
      Map<Integer, V> all = new TreeMap<>();
      context.sideInput(view).forEach(element -> indexing.add(element, all));
      index = all;
    }
    return index;
  }

  V of(DoFn<?, ?>.ProcessContext context, int table) {
    return requireNonNull(in(context).get(table));
  }
}

package dev.screed.transforms;

import dev.screed.table.Group;
import dev.screed.table.LiveFile;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;

/**
 * Lists each table's files, keyed by a hash of (table, partition, bucket). A table comes out again
 * when its listing is over, with a problem if it broke off, so that no step acts on half a listing.
 */
final class Expand extends PTransform<PCollection<OpenTable>, PCollectionTuple> {
  private static final long serialVersionUID = 1L;

  static final TupleTag<KV<Integer, FileBatch>> FILES = new TupleTag<>("files");
  static final TupleTag<OpenTable> TABLES = new TupleTag<>("tables");

  /** The direct runner spends milliseconds on every key, so a table's groups share this many. */
  private static final int KEYS_PER_TABLE = 8;

  private final Run run;

  Expand(Run run) {
    this.run = run;
  }

  @Override
  public PCollectionTuple expand(PCollection<OpenTable> tables) {
    PCollectionTuple expanded =
        tables.apply(
            "List", ParDo.of(new ExpandFn(run)).withOutputTags(FILES, TupleTagList.of(TABLES)));
    expanded.get(FILES).setCoder(RecordCoder.byNumber(FileBatch.class));
    expanded.get(TABLES).setCoder(RecordCoder.of(OpenTable.class));
    return expanded;
  }

  private static int keyOf(Group group) {
    return group.table() * KEYS_PER_TABLE
        + Math.floorMod(Objects.hash(group.partitionHash(), group.bucket()), KEYS_PER_TABLE);
  }

  static final class ExpandFn extends DoFn<OpenTable, KV<Integer, FileBatch>> {
    private static final long serialVersionUID = 1L;

    private final Run run;

    ExpandFn(Run run) {
      this.run = run;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      OpenTable table = context.element();
      Consumer<Map<Group, List<LiveFile>>> emit =
          groups ->
              groups.entrySet().stream()
                  .collect(Collectors.groupingBy(group -> keyOf(group.getKey())))
                  .forEach(
                      (key, own) -> context.output(KV.of(key, FileBatch.of(table.index(), own))));
      context.output(TABLES, new TableListing(run, emit).list(table));
    }
  }
}

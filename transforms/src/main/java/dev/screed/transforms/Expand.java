package dev.screed.transforms;

import dev.screed.table.Group;
import dev.screed.table.Listing;
import dev.screed.table.LiveFile;
import dev.screed.table.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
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

  /** Files travel in batches, because runners charge by the element. */
  private static final int MOST_BUFFERED = 250_000;

  /** The direct runner spends milliseconds on every key, so a table's groups share this many. */
  private static final int KEYS_PER_TABLE = 8;

  /** Some files of one group. */
  record FileBatch(Group group, List<LiveFile> files) {}

  private final Run run;

  Expand(Run run) {
    this.run = run;
  }

  @Override
  public PCollectionTuple expand(PCollection<OpenTable> tables) {
    PCollectionTuple expanded =
        tables.apply(
            "List",
            ParDo.of(new ExpandFn(run.settings())).withOutputTags(FILES, TupleTagList.of(TABLES)));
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

    private final Settings settings;

    ExpandFn(Settings settings) {
      this.settings = settings;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      OpenTable table = context.element();
      context.output(
          TABLES,
          Problem.guard(
              () -> table.usable().isPresent() ? list(table, context) : table,
              problem -> table.stoppedBy(problem.during("Cannot list " + table.ref().name()))));
    }

    private OpenTable list(OpenTable table, ProcessContext context) throws IOException {
      Map<Group, List<LiveFile>> buffered = new HashMap<>();
      Runnable flush =
          () -> {
            buffered.forEach(
                (group, files) -> context.output(KV.of(keyOf(group), new FileBatch(group, files))));
            buffered.clear();
          };
      AtomicLong count = new AtomicLong();
      try (Sessions sessions = new Sessions(settings)) {
        Listing listing =
            sessions
                .of(table)
                .expand(
                    (group, file) -> {
                      buffered.computeIfAbsent(group, key -> new ArrayList<>()).add(file);
                      if (count.incrementAndGet() % MOST_BUFFERED == 0) {
                        flush.run();
                      }
                    });
        flush.run();
        return new OpenTable(table.index(), table.ref(), table.pinned(), listing, null);
      }
    }
  }
}

package dev.screed.transforms;

import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Members;
import dev.screed.table.Settings;
import dev.screed.table.TableKinds;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** Pins one snapshot and schema per table, on the workers. */
final class Open extends PTransform<PCollection<byte[]>, PCollection<OpenTable>> {
  private static final long serialVersionUID = 1L;

  private final Run run;

  Open(Run run) {
    this.run = run;
  }

  @Override
  public PCollection<OpenTable> expand(PCollection<byte[]> start) {
    return start
        .apply("List", ParDo.of(new ListFn(run)))
        .setCoder(RecordCoder.byNumber(OpenTable.class))
        // Spreads the tables, so that they open and expand in parallel.
        .apply("Spread", GroupByKey.create())
        .apply("Pin", ParDo.of(new PinFn(run.settings())))
        .setCoder(RecordCoder.of(OpenTable.class));
  }

  static final class ListFn extends DoFn<byte[], KV<Integer, OpenTable>> {
    private static final long serialVersionUID = 1L;

    private final Run run;

    ListFn(Run run) {
      this.run = run;
    }

    @ProcessElement
    public void process(ProcessContext context) throws IOException {
      run.control().enter(Progress.Phase.PLANNING);
      run.publish(Report.empty(run.settings().runId(), Status.RUNNING, run.startedAt(), List.of()));
      Map<TableRef, OpenTable> listed = new LinkedHashMap<>();
      run.tables().forEach(ref -> list(ref, listed));
      listed.values().forEach(table -> context.output(KV.of(table.index(), table)));
    }

    /** A table that is named twice, as by {@code db.*} and by its name, is listed once. */
    private static void list(TableRef given, Map<TableRef, OpenTable> listed) {
      Problem.guard(
          () -> {
            Members members =
                Retries.brief(RunControl.NONE).call(() -> TableKinds.members(given), () -> {});
            List<TableRef> refs =
                members.tables().stream()
                    .sorted()
                    .map(name -> new TableRef(name, given.catalog()))
                    .toList();
            refs.forEach(ref -> listed.putIfAbsent(ref, OpenTable.named(listed.size(), ref)));
            return listed.computeIfPresent(
                refs.get(0),
                (ref, table) -> members.skipped(given.name()).map(table::noting).orElse(table));
          },
          problem ->
              listed.put(
                  given,
                  OpenTable.named(listed.size(), given)
                      .stoppedBy(problem.during("Cannot list " + given.name()))));
    }
  }

  static final class PinFn extends DoFn<KV<Integer, Iterable<OpenTable>>, OpenTable> {
    private static final long serialVersionUID = 1L;

    private final Settings settings;

    PinFn(Settings settings) {
      this.settings = settings;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      OpenTable table = context.element().getValue().iterator().next();
      context.output(table.problem() != null ? table : pin(table, settings));
    }
  }

  static OpenTable pin(OpenTable table, Settings settings) {
    return Problem.guard(
        () ->
            table.pinnedAs(
                Retries.brief(RunControl.NONE)
                    .call(() -> TableKinds.pin(table.index(), table.ref(), settings), () -> {})),
        problem -> table.stoppedBy(problem.during("Cannot open " + table.ref().name())));
  }
}

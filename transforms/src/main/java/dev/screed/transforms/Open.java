package dev.screed.transforms;

import dev.screed.report.Report;
import dev.screed.report.Status;
import dev.screed.table.Listing;
import dev.screed.table.Settings;
import dev.screed.table.TableKinds;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.List;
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
        .setCoder(RecordCoder.byNumber(TableRef.class))
        // Spreads the tables, so that they open and expand in parallel.
        .apply("Spread", GroupByKey.create())
        .apply("Pin", ParDo.of(new PinFn(run.settings())))
        .setCoder(RecordCoder.of(OpenTable.class));
  }

  static final class ListFn extends DoFn<byte[], KV<Integer, TableRef>> {
    private static final long serialVersionUID = 1L;

    private final Run run;

    ListFn(Run run) {
      this.run = run;
    }

    @ProcessElement
    public void process(ProcessContext context) throws IOException {
      run.control().enter(Progress.Phase.PLANNING);
      run.publish(Report.empty(run.settings().runId(), Status.RUNNING, run.startedAt(), List.of()));
      for (int index = 0; index < run.tables().size(); index++) {
        context.output(KV.of(index, run.tables().get(index)));
      }
    }
  }

  static final class PinFn extends DoFn<KV<Integer, Iterable<TableRef>>, OpenTable> {
    private static final long serialVersionUID = 1L;

    private final Settings settings;

    PinFn(Settings settings) {
      this.settings = settings;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      int index = context.element().getKey();
      TableRef ref = context.element().getValue().iterator().next();
      context.output(pin(index, ref, settings));
    }
  }

  static OpenTable pin(int index, TableRef ref, Settings settings) {
    return Problem.guard(
        () ->
            new OpenTable(
                index,
                ref,
                Retries.brief(RunControl.NONE)
                    .call(() -> TableKinds.pin(index, ref, settings), () -> {}),
                Listing.PLAIN,
                null),
        problem ->
            new OpenTable(
                index, ref, null, Listing.PLAIN, problem.during("Cannot open " + ref.name())));
  }
}

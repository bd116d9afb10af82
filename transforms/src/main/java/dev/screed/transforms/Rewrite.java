package dev.screed.transforms;

import dev.screed.table.Memory;
import dev.screed.table.Piece;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;

/** Rewrites one shard's pieces, heaviest first. A piece that fails does not stop the others. */
final class Rewrite
    extends PTransform<
        PCollection<KV<Integer, Iterable<Piece>>>, PCollection<KV<Integer, PieceResult>>> {
  private static final long serialVersionUID = 1L;

  private final Run run;
  private final PCollectionView<Iterable<OpenTable>> tables;

  Rewrite(Run run, PCollectionView<Iterable<OpenTable>> tables) {
    this.run = run;
    this.tables = tables;
  }

  @Override
  public PCollection<KV<Integer, PieceResult>> expand(
      PCollection<KV<Integer, Iterable<Piece>>> shards) {
    return shards
        .apply("Write", ParDo.of(new RewriteFn(run, tables)).withSideInputs(tables))
        .setCoder(RecordCoder.byNumber(PieceResult.class));
  }

  static final class RewriteFn
      extends DoFn<KV<Integer, Iterable<Piece>>, KV<Integer, PieceResult>> {
    private static final long serialVersionUID = 1L;

    private final Run run;
    private final PCollectionView<Iterable<OpenTable>> tables;

    RewriteFn(Run run, PCollectionView<Iterable<OpenTable>> tables) {
      this.run = run;
      this.tables = tables;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      List<Piece> pieces = new ArrayList<>();
      context.element().getValue().forEach(pieces::add);
      pieces.sort(Comparator.comparingLong(Piece::weight).reversed().thenComparing(Piece::group));
      String worker =
          hostName() + "/" + ProcessHandle.current().pid() + "/" + run.placement().currentSlot();
      run.control().enter(Progress.Phase.REWRITING);
      try (Memory.Claim unused = Memory.claim(run.shards());
          Sessions sessions = new Sessions(run.settings())) {
        for (Piece piece : pieces) {
          OpenTable table = OpenTable.find(context.sideInput(tables), piece.group().table());
          context.output(KV.of(table.index(), rewrite(piece, table, sessions, worker)));
        }
      }
    }

    private PieceResult rewrite(Piece piece, OpenTable table, Sessions sessions, String worker) {
      ThreadMXBean threads = ManagementFactory.getThreadMXBean();
      long startMillis = System.currentTimeMillis();
      long startCpu = threads.getCurrentThreadCpuTime();
      Supplier<Effort> effort =
          () ->
              new Effort(
                  worker,
                  startMillis,
                  System.currentTimeMillis(),
                  (threads.getCurrentThreadCpuTime() - startCpu) / 1000);
      PieceMeter meter = new PieceMeter(run.control(), piece);
      PieceResult result =
          Problem.guard(
              () ->
                  new PieceResult(
                      piece, sessions.of(table).rewrite(piece, meter), null, effort.get()),
              problem -> new PieceResult(piece, null, problem.message(), effort.get()));
      meter.finish();
      return result;
    }

    private static String hostName() {
      try {
        return InetAddress.getLocalHost().getHostName();
      } catch (UnknownHostException e) {
        return "unknown-host";
      }
    }
  }
}

package dev.screed.rewrite;

import dev.screed.columnar.orc.copy.Chunks;
import dev.screed.columnar.orc.copy.InputStripe;
import dev.screed.columnar.orc.copy.OrcLayout;
import dev.screed.columnar.orc.copy.OrcSplicer;
import dev.screed.columnar.orc.copy.OrcStripes;
import dev.screed.columnar.orc.copy.Unspliceable;
import dev.screed.error.Failure;
import dev.screed.error.Secrets;
import dev.screed.io.ReadBuffer;
import dev.screed.io.SeekableSource;
import dev.screed.model.FilePart;
import dev.screed.model.NewFile;
import dev.screed.model.RewriteResult;
import dev.screed.table.DataFormat;
import dev.screed.table.RewritePath;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOSupplier;
import org.apache.orc.OrcProto;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@code splice} path from ORC to ORC. It moves an input's stripe at a time. */
final class OrcSplice<R> implements BatchCopy<InputStripe> {
  private static final Logger LOG = LoggerFactory.getLogger(OrcSplice.class);

  /** A file can end only between two stripes. */
  private static final int FEWEST_STRIPES_IN_FILE = 8;

  private final ReadBuffer buffer = new ReadBuffer();
  private final RewriteSupport<R> kind;
  private final OrcLayout layout;
  private final Chunks chunks;
  private final long largestStripe;

  private OrcSplice(RewriteSupport<R> kind, OrcLayout layout, RewriteJob<R> job) {
    this.kind = kind;
    this.layout = layout;
    this.chunks = new Chunks(layout);
    boolean fitsOneFile =
        job.sizes().filesFor(job.parts().stream().mapToLong(FilePart::bytes).sum()) <= 1;
    this.largestStripe =
        fitsOneFile
            ? layout.stripeBytes()
            : Math.min(layout.stripeBytes(), job.sizes().target() / FEWEST_STRIPES_IN_FILE);
  }

  /**
   * Empty, with nothing left behind, unless every part can be spliced. Most that cannot are known
   * by their footers, but to read those first would double the requests.
   */
  static <R> Optional<RewriteResult> attempt(RewriteSupport<R> kind, RewriteJob<R> job)
      throws IOException {
    boolean allIntact =
        job.parts().stream()
            .map(FilePart::file)
            .allMatch(file -> file.format() == DataFormat.ORC && file.deletes().isEmpty());
    OrcLayout layout =
        allIntact ? kind.orcLayout(job.parts(), job.context().memory()).orElse(null) : null;
    if (layout == null) {
      return Optional.empty();
    }
    int createdBefore = kind.created().locations().size();
    try {
      return Optional.of(RowRewrite.run(job, kind.created(), new OrcSplice<>(kind, layout, job)));
    } catch (Failure | Unspliceable e) {
      if (!(e instanceof Unspliceable || e.getCause() instanceof Unspliceable)) {
        throw e;
      }
      LOG.info("Starting again without splicing: {}", Secrets.hide(Failure.describe(e)));
      kind.created().deleteAfter(createdBefore);
      return Optional.empty();
    }
  }

  @Override
  public RewritePath read(FilePart part, Sink<InputStripe> sink) throws IOException {
    try (SeekableSource source = kind.open(part)) {
      buffer.attach(source);
      OrcStripes file = new OrcStripes(buffer, layout, chunks);
      long rows = 0;
      for (OrcProto.StripeInformation stripe : file.stripesOf(part)) {
        Unspliceable.unless(stripe.getDataLength() <= largestStripe, "a stripe must be divided");
        sink.keep(file.read(stripe), stripe.getNumberOfRows());
        rows += stripe.getNumberOfRows();
      }
      part.checkRows(rows);
      return RewritePath.SPLICE;
    }
  }

  @Override
  public IOSupplier<RowFile<InputStripe>> newOutputs(List<FilePart> parts) {
    RewriteSupport.Outputs<R> outputs = kind.newOutputs(parts);
    return () -> {
      OrcSplicer splicer = new OrcSplicer(layout, chunks, outputs.newDestination());
      return new RowFile<>() {
        @Override
        public void write(InputStripe stripe) throws IOException {
          splicer.add(stripe);
        }

        @Override
        public long estimatedBytes() {
          return splicer.estimatedBytes();
        }

        @Override
        public NewFile finish() throws IOException {
          return outputs.describe(splicer.finish());
        }
      };
    };
  }
}

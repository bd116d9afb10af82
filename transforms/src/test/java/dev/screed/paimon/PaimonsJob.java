package dev.screed.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.table.Mode;
import java.nio.charset.StandardCharsets;

/** Paimon's own compact action on Flink, as the benchmarks run it. It takes seconds to start. */
public final class PaimonsJob {
  /** With {@code -Dscreed.flinkPeer=true}, twins get this job in place of its library's calls. */
  public static final boolean WANTED = Boolean.getBoolean("screed.flinkPeer");

  private PaimonsJob() {}

  public static void compact(PaimonTable table, Mode mode) throws Exception {
    String script = System.getProperty("screed.root") + "/benchmarks/peers/flink/compact";
    Process job =
        new ProcessBuilder(script, table.folder().toString(), mode.label())
            .redirectErrorStream(true)
            .start();
    String output = new String(job.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(job.waitFor()).as(output).isZero();
  }
}

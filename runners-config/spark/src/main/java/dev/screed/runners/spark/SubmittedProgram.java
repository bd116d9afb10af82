package dev.screed.runners.spark;

import dev.screed.pipeline.Main;
import dev.screed.report.Status;
import dev.screed.table.Refusal;
import java.util.List;
import org.apache.spark.SparkConf;

/** The program under {@code spark-submit}, once {@link SparkMain} has put its libraries first. */
public final class SubmittedProgram {
  private SubmittedProgram() {}

  public static void main(String[] args) {
    SparkConf conf = new SparkConf();
    int exitCode = run(conf, List.of(args));
    // YARN takes any exit of a driver for a failure. Elsewhere, libraries' threads would live on.
    boolean onYarn =
        conf.get("spark.master", "").equals("yarn")
            && conf.get("spark.submit.deployMode", "").equals("cluster");
    if (exitCode != 0 || !onYarn) {
      System.exit(exitCode);
    }
  }

  private static int run(SparkConf conf, List<String> args) {
    try {
      SubmittedJvm.prepare(conf);
    } catch (Refusal refusal) {
      System.err.println("error: " + refusal.getMessage() + " Nothing was changed.");
      return Status.REFUSED.exitCode();
    }
    return Main.run(Main.withRunner("SparkRunner", args));
  }
}

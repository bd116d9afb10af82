package example;

import dev.screed.report.Report;
import dev.screed.table.TableRef;
import dev.screed.transforms.Compact;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptors;

/** Compacts an Iceberg table, and goes on with the report in steps of its own. */
public final class NightlyMaintenance {
  private NightlyMaintenance() {}

  /** Takes the table's path, and a file for one line about the run. */
  public static void main(String[] args) {
    Pipeline pipeline = Pipeline.create();
    pipeline
        .apply(Compact.tables(TableRef.path(args[0])).withRewriteAllAvro(true))
        .apply(MapElements.into(TypeDescriptors.strings()).via(NightlyMaintenance::describe))
        .apply(TextIO.write().to(args[1]).withoutSharding());
    pipeline.run().waitUntilFinish();
  }

  private static String describe(Report report) {
    return "%s: %d files became %d"
        .formatted(report.status(), report.totals().filesRemoved(), report.totals().filesAdded());
  }
}

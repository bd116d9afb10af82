package dev.screed.pipeline;

import dev.screed.pipeline.console.Terminal;
import dev.screed.pipeline.demo.DemoTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Builds the sample tables in a folder, or compacts them there. The launcher script notes which
 * classes the second loads, and makes its class-data archive of them.
 */
final class Rehearsal {
  private Rehearsal() {}

  public static void main(String[] args) throws IOException {
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
    Program program =
        new Program(Terminal.standard(System.out, 1), Terminal.standard(System.err, 2), true);
    int exitCode = 0;
    for (DemoTable sample : DemoTable.values()) {
      Path folder = Path.of(args[1], sample.label());
      if (args[0].equals("build")) {
        sample.build(folder);
      } else {
        exitCode |= program.run(List.of("--table=" + folder.resolve("events")));
      }
    }
    System.exit(exitCode);
  }
}

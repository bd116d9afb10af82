package dev.screed.pipeline;

import java.util.List;

/** The entry point of {@code java -jar screed.jar}. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    LibraryLogs.configure(List.of(args));
    // Libraries leave threads behind, and Hadoop's shutdown hook needs its classes still loadable.
    System.exit(new Program(System.out, System.err).run(List.of(args)));
  }
}

package dev.screed.pipeline;

import java.util.List;

/** Keeps the libraries quiet unless asked. It must run before any of them has made a logger. */
final class LibraryLogs {
  private LibraryLogs() {}

  static void configure(List<String> args) {
    boolean verbose =
        args.stream().anyMatch(arg -> Flag.VERBOSE.isIn(arg) && !arg.endsWith("=false"));
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", verbose ? "info" : "off");
    if (!verbose) {
      java.util.logging.LogManager.getLogManager().reset();
    }
  }
}

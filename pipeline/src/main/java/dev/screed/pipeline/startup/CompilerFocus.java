package dev.screed.pipeline.startup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.commons.io.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps HotSpot's optimizing compiler for the code that moves rows. Left alone, it spends a third
 * of a short run on start-up code that will never run again, while the writers wait in its queue. A
 * jar cannot carry JVM flags, so this asks the running JVM.
 */
public final class CompilerFocus {
  // Made on the first thread, since loggers that are made while SLF4J starts make it print a
  // warning.
  private static final Logger LOG = LoggerFactory.getLogger(CompilerFocus.class);

  private CompilerFocus() {}

  /** On a thread of its own, since the JVM's management classes are slow to load. */
  public static void start() {
    Thread thread = new Thread(CompilerFocus::apply, "screed-compiler-focus");
    thread.setDaemon(true);
    thread.start();
  }

  static void apply() {
    try {
      String methods =
          lukewarm().stream().map(classes -> '"' + classes + ".*\"").collect(joining(", "));
      Path file = Files.createTempFile("screed-compiler-", ".json");
      // A refusal can end the process before this thread is done.
      file.toFile().deleteOnExit();
      try {
        Files.writeString(file, "[{match: [" + methods + "], c2: {Exclude: true}}]");
        command("compilerDirectivesAdd", "\"" + file + "\"");
      } finally {
        Files.delete(file);
      }
    } catch (IOException | JMException | RuntimeException | LinkageError e) {
      LOG.info("This JVM takes no compiler directives", e);
    }
  }

  /** Patterns of the classes that the optimizing compiler is to leave alone. */
  static List<String> lukewarm() throws IOException {
    String text = IOUtils.toString(CompilerFocus.class.getResource("lukewarm.txt"), UTF_8);
    return text.lines().filter(line -> !line.startsWith("#")).toList();
  }

  /** Runs one of jcmd's commands in this JVM, and returns what it prints. */
  static String command(String name, String... arguments) throws JMException {
    boolean plain = arguments.length == 0;
    Object[] values = plain ? null : new Object[] {arguments};
    String[] types = plain ? null : new String[] {String[].class.getName()};
    ObjectName jcmd = new ObjectName("com.sun.management:type=DiagnosticCommand");
    return (String) ManagementFactory.getPlatformMBeanServer().invoke(jcmd, name, values, types);
  }
}

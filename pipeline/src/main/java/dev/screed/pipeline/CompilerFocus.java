package dev.screed.pipeline;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.ObjectName;
import org.slf4j.LoggerFactory;

/**
 * Keeps HotSpot's optimizing compiler for the code that moves rows. Left alone, it spends a third
 * of a short run on start-up code that will never run again, while the writers wait in its queue. A
 * jar cannot carry JVM flags, so this asks the running JVM.
 */
final class CompilerFocus {
  /** These still get the quick compiler, and are still inlined into other code. */
  private static final List<String> START_UP_CODE =
      List.of(
          "java/io/Object*",
          "java/lang/ClassLoader",
          "java/lang/reflect/*",
          "java/net/*",
          "java/util/jar/*",
          "java/util/concurrent/FutureTask",
          "java/util/concurrent/Executors*",
          "java/util/concurrent/ThreadPoolExecutor",
          "com/sun/beans/*",
          "java/util/zip/Zip*",
          "jdk/internal/loader/*",
          "jdk/internal/org/objectweb/*",
          "sun/reflect/*",
          "net/bytebuddy/*",
          "org/apache/beam/*",
          "org/apache/flink/*",
          "org/apache/hadoop/conf/*",
          "org/apache/hadoop/shaded/com/ctc/*");

  private CompilerFocus() {}

  static void apply() {
    String methods =
        START_UP_CODE.stream()
            .map(classes -> "\"" + classes + ".*\"")
            .collect(Collectors.joining(", "));
    try {
      Path file = Files.createTempFile("screed-compiler-", ".json");
      try {
        Files.writeString(file, "[{match: [" + methods + "], c2: {Exclude: true}}]");
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "compilerDirectivesAdd",
                new Object[] {new String[] {"\"" + file + "\""}},
                new String[] {String[].class.getName()});
      } finally {
        Files.delete(file);
      }
    } catch (IOException | JMException | RuntimeException e) {
      LoggerFactory.getLogger(CompilerFocus.class).info("This JVM takes no compiler directives", e);
    }
  }
}

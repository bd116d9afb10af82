package dev.screed.integration;

import dev.screed.benchmarks.servers.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A standalone Spark cluster. Each worker is a process on a loopback address of its own. */
final class Spark implements AutoCloseable {
  static final int WORKERS = 2;
  static final int SLOTS_EACH = 2;
  static final Path JAR =
      Path.of(System.getProperty("screed.root"), "runners-config/spark/target/screed-spark.jar");

  private static final String JVM_OPTIONS = String.join(" ", Jar.JAVA.subList(1, Jar.JAVA.size()));

  private final int port = Server.freePort();
  private final Server master;
  private final List<Server> workers = new ArrayList<>();

  Spark() throws Exception {
    master = daemon("master.Master", "127.0.0.1", port);
    master.await("the master", () -> master.output().contains("New state: ALIVE"));
    for (int number = 1; number <= WORKERS; number++) {
      String work = Servers.folder(Servers.newName()).toString();
      String cores = Integer.toString(SLOTS_EACH);
      workers.add(
          daemon(
              "worker.Worker",
              "127.0.0." + number,
              Server.freePort(),
              "-c",
              cores,
              "-m",
              "2g",
              "-d",
              work,
              url()));
    }
    for (Server worker : workers) {
      worker.await("a worker", () -> worker.output().contains("Successfully registered"));
    }
  }

  /** The distribution that {@code .ci/install-spark} installs. */
  static Path home() {
    String usual = System.getProperty("user.home") + "/.cache/screed/spark";
    Path home = Path.of(System.getenv().getOrDefault("SCREED_SPARK", usual), "pyspark");
    if (!Files.isDirectory(home)) {
      throw new IllegalStateException(home + " is missing. Run .ci/install-spark.");
    }
    return home;
  }

  static Server submit(
      Map<String, String> environment, List<String> sparkFlags, Path jar, List<String> flags)
      throws Exception {
    List<String> args = new ArrayList<>(List.of("--driver-java-options", JVM_OPTIONS));
    args.addAll(List.of("--conf", "spark.executor.extraJavaOptions=" + JVM_OPTIONS));
    args.addAll(List.of("--conf", "spark.ui.enabled=false"));
    args.addAll(sparkFlags);
    args.add(jar.toString());
    args.addAll(flags);
    return start("spark-submit", args, "127.0.0.1", environment);
  }

  /** Submits the jar to every core of the cluster. */
  Server submit(List<String> settings, List<String> flags) throws Exception {
    String cores = Integer.toString(WORKERS * SLOTS_EACH);
    List<String> args =
        new ArrayList<>(List.of("--master", url(), "--total-executor-cores", cores));
    settings.forEach(setting -> args.addAll(List.of("--conf", setting)));
    return submit(Map.of(), args, JAR, flags);
  }

  /** One for each worker, while a job runs. A worker replaces an executor that dies. */
  List<ProcessHandle> executors() {
    return workers.stream()
        .flatMap(worker -> worker.process().children())
        // Spark's start script may leave the worker a dead child, which has no command.
        .filter(child -> child.info().command().isPresent())
        .toList();
  }

  /** Waits until the last job's executors are gone. */
  void awaitRest() throws Exception {
    master.await("the executors to end", () -> executors().isEmpty());
  }

  @Override
  public void close() {
    List<ProcessHandle> executors = executors();
    workers.forEach(Server::close);
    executors.forEach(ProcessHandle::destroyForcibly);
    master.close();
  }

  private String url() {
    return "spark://127.0.0.1:" + port;
  }

  private static Server daemon(String name, String host, int port, String... more)
      throws Exception {
    Stream<String> args =
        Stream.of(
            "org.apache.spark.deploy." + name,
            "--host",
            host,
            "--port",
            "" + port,
            "--webui-port",
            "" + Server.freePort());
    return start(
        "spark-class",
        Stream.concat(args, Stream.of(more)).toList(),
        host,
        Map.of("SPARK_DAEMON_JAVA_OPTS", JVM_OPTIONS));
  }

  private static Server start(
      String script, List<String> args, String host, Map<String, String> more) throws Exception {
    Path folder = Servers.folder(Servers.newName());
    Map<String, String> environment = new HashMap<>(more);
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("SPARK_HOME", home().toString());
    environment.put("SPARK_LOCAL_IP", host);
    environment.put("SPARK_LOCAL_HOSTNAME", host);
    environment.put("SPARK_LOCAL_DIRS", folder.toString());
    List<String> command = new ArrayList<>(List.of(home().resolve("bin/" + script).toString()));
    command.addAll(args);
    return Server.start(command, environment, folder.resolve("output"));
  }
}

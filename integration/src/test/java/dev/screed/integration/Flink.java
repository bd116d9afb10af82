package dev.screed.integration;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.screed.benchmarks.servers.Server;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * A session cluster of separate JVMs. They have Flink's jars only, and get Screed with each job.
 */
final class Flink implements AutoCloseable {
  static final int WORKERS = 2;
  static final int SLOTS_EACH = 2;

  private static final String CLASS_PATH =
      Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
          .filter(
              jar ->
                  new File(jar)
                      .getName()
                      .matches(
                          "(flink|slf4j-(api|simple)|snakeyaml|jsr305|kryo|minlog|objenesis|chill|javassist|snappy|lz4|async-profiler|commons-(cli|io|lang3|text|compress|collections|math3))-.*"))
          .filter(jar -> !jar.contains("flink-hadoop-fs"))
          .collect(Collectors.joining(File.pathSeparator));

  private final int port = Server.freePort();
  private final Path folder;
  private final Map<String, String> workerEnvironment;
  private final Server manager;
  private final List<Server> workers = new ArrayList<>();

  Flink(Path folder, Map<String, String> workerEnvironment) throws Exception {
    this.folder = folder;
    this.workerEnvironment = workerEnvironment;
    Files.writeString(
        folder.resolve("config.yaml"),
        """
        jobmanager.rpc.address: 127.0.0.1
        jobmanager.bind-host: 127.0.0.1
        jobmanager.rpc.port: %d
        rest.address: 127.0.0.1
        rest.bind-address: 127.0.0.1
        rest.port: %d
        io.tmp.dirs: %s
        web.tmpdir: %<s
        heartbeat.interval: 1 s
        heartbeat.timeout: 2 min
        pekko.ask.timeout: 2 min
        taskmanager.host: 127.0.0.1
        taskmanager.bind-host: 127.0.0.1
        taskmanager.numberOfTaskSlots: %d
        taskmanager.network.sort-shuffle.min-buffers: 32
        taskmanager.cpu.cores: 1
        taskmanager.memory.task.heap.size: 768m
        taskmanager.memory.task.off-heap.size: 0m
        taskmanager.memory.framework.heap.size: 128m
        taskmanager.memory.framework.off-heap.size: 128m
        taskmanager.memory.managed.size: 256m
        taskmanager.memory.network.min: 128m
        taskmanager.memory.network.max: 128m
        taskmanager.memory.jvm-metaspace.size: 256m
        taskmanager.memory.jvm-overhead.min: 192m
        taskmanager.memory.jvm-overhead.max: 192m
        """
            .formatted(Server.freePort(), port, folder, SLOTS_EACH));
    this.manager =
        daemon("org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint", Map.of());
  }

  String master() {
    return "127.0.0.1:" + port;
  }

  /** Starts those that are missing, and waits until all their slots are free. */
  List<Server> workers() throws Exception {
    while (living().size() < WORKERS) {
      workers.add(
          daemon("org.apache.flink.runtime.taskexecutor.TaskManagerRunner", workerEnvironment));
    }
    manager.await(
        "free slots",
        () -> get("/overview").path("slots-available").asInt() == WORKERS * SLOTS_EACH);
    return living();
  }

  /** What {@code bin/flink run} does. */
  Server run(List<String> flinkFlags, List<String> screedFlags) throws Exception {
    List<String> args = new ArrayList<>(List.of("run"));
    args.addAll(flinkFlags);
    args.add(Jar.path().toString());
    args.addAll(screedFlags);
    return java(
        "org.apache.flink.client.cli.CliFrontend",
        args,
        Map.of("FLINK_CONF_DIR", folder.toString()));
  }

  /** Waits for the newest job to end, and says how it did. */
  String awaitEnd() throws Exception {
    manager.await("the job's end", () -> newestJob().path("end-time").asLong() > 0);
    return newestJob().path("state").asText();
  }

  void awaitState(String... states) throws Exception {
    manager.await(
        "the job's state", () -> List.of(states).contains(newestJob().path("state").asText()));
  }

  String retriesOfNewestJob() throws Exception {
    return get("/jobs/" + newestJob().path("jid").asText() + "/config")
        .at("/execution-config/restart-strategy")
        .asText();
  }

  String logs() throws IOException {
    StringBuilder logs = new StringBuilder(manager.output());
    for (Server worker : workers) {
      logs.append(worker.output());
    }
    return logs.toString();
  }

  @Override
  public void close() {
    workers.forEach(Server::close);
    manager.close();
  }

  private JsonNode newestJob() throws Exception {
    return StreamSupport.stream(get("/jobs/overview").path("jobs").spliterator(), false)
        .max(Comparator.comparingLong(job -> job.path("start-time").asLong()))
        .orElseThrow();
  }

  private List<Server> living() {
    return workers.stream().filter(worker -> worker.process().isAlive()).toList();
  }

  private JsonNode get(String path) throws IOException, InterruptedException {
    return new ObjectMapper().readTree(Server.call("GET", port, path, "").body());
  }

  private Server daemon(String main, Map<String, String> environment) throws IOException {
    return java(main, List.of("--configDir", folder.toString()), environment);
  }

  private Server java(String main, List<String> args, Map<String, String> environment)
      throws IOException {
    List<String> command = new ArrayList<>(Jar.JAVA);
    // As in the configuration that Flink ships with.
    Stream.of("lang", "util", "nio")
        .forEach(name -> command.add("--add-opens=java.base/java." + name + "=ALL-UNNAMED"));
    command.addAll(List.of("-Xmx1g", "-Djava.io.tmpdir=" + folder, "-cp", CLASS_PATH, main));
    command.addAll(args);
    return Server.start(
        command, environment, Files.createTempFile(folder, main.replaceAll(".*\\.", ""), ".log"));
  }
}

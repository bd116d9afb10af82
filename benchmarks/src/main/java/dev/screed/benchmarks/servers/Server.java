package dev.screed.benchmarks.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** A process that this one started. It ends when it is closed, or else with this one. */
public record Server(Process process, Path log) implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Below the ports that the kernel hands to clients, so that none is taken before it is bound. */
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(12_000, 30_000));

  public static Server start(List<String> command, Map<String, String> environment, Path log)
      throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(log.resolveSibling(".").toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().putAll(environment);
    Server server = new Server(builder.start(), log);
    Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    return server;
  }

  /** A program that {@code .ci/install-servers} installs. */
  public static String installed(String name) {
    String usual = System.getProperty("user.home") + "/.cache/screed/servers";
    Path program = Path.of(System.getenv().getOrDefault("SCREED_SERVERS", usual), "bin", name);
    if (!Files.isExecutable(program)) {
      throw new IllegalStateException(program + " is missing. Run .ci/install-servers.");
    }
    return program.toString();
  }

  public static int freePort() {
    while (true) {
      try (ServerSocket socket =
          new ServerSocket(NEXT_PORT.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        if (NEXT_PORT.get() > 32_000) {
          throw new UncheckedIOException(taken);
        }
      }
    }
  }

  public static HttpResponse<String> call(String method, int port, String path, String body)
      throws IOException, InterruptedException {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .timeout(Duration.ofSeconds(30))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** Waits until the condition holds. One that cannot connect does not hold yet. */
  public void await(String what, Callable<Boolean> condition) throws Exception {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!holds(condition)) {
      if (!process.isAlive() || Instant.now().isAfter(deadline)) {
        String output = output();
        throw new IllegalStateException(
            "Gave up waiting for "
                + what
                + ":\n"
                + output.substring(Math.max(0, output.length() - 4000)));
      }
      Thread.sleep(100);
    }
  }

  public String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static boolean holds(Callable<Boolean> condition) throws Exception {
    try {
      return condition.call();
    } catch (IOException e) {
      return false;
    }
  }
}

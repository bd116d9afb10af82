package dev.screed.benchmarks.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;

/** Debian's PostgreSQL on loopback, with its default settings and a new, empty cluster. */
public final class Postgres implements AutoCloseable {
  private static final Path VERSIONS = Path.of("/usr/lib/postgresql");
  private static final String USER = "postgres";
  private static final String OURS = "harness";
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  /** What some work returned, and the most connections that were open at once meanwhile. */
  public record Watched<T>(T result, int mostConnections) {}

  private final Path folder = Files.createTempDirectory("screed-postgres-");
  private final int port = Server.freePort();
  private Server server;

  public Postgres() throws Exception {
    if (ROOT) {
      Files.setOwner(
          folder,
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(USER));
    }
    finish("initdb", "--auth=trust", "--username=" + USER, "--encoding=UTF8", "--no-sync");
    server = start();
  }

  public void createDatabase(String name) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute("create database " + name);
    }
  }

  public String uri(String database) {
    return "jdbc:postgresql://127.0.0.1:%d/%s?user=%s".formatted(port, database, USER);
  }

  /** Connections to this address are left out of the counts. */
  public String uncountedUri(String database) {
    return uri(database) + "&ApplicationName=" + OURS;
  }

  public int connections(String database) throws SQLException {
    try (Connection connection = connect()) {
      return count(connection, database);
    }
  }

  /** Counts the connections to a database twenty times a second. */
  public <T> Watched<T> watch(String database, Callable<T> work) throws Exception {
    try (Connection connection = connect()) {
      FutureTask<T> task = new FutureTask<>(work);
      new Thread(task).start();
      int most = 0;
      while (!task.isDone()) {
        most = Math.max(most, count(connection, database));
        Thread.sleep(50);
      }
      return new Watched<>(task.get(), most);
    }
  }

  /** Ends every session, and refuses new ones for so long. */
  public void restart(Duration outage) throws Exception {
    stop();
    Thread.sleep(outage.toMillis());
    server = start();
  }

  @Override
  public void close() throws IOException {
    try {
      stop();
    } finally {
      server.close();
      FileUtil.fullyDelete(folder.toFile());
    }
  }

  private Server start() throws Exception {
    Server started =
        launch(
            "postgres", "-h", "127.0.0.1", "-p", Integer.toString(port), "-k", folder.toString());
    started.await("PostgreSQL", this::answers);
    return started;
  }

  private void stop() throws IOException {
    finish("pg_ctl", "stop", "--mode=fast", "--timeout=300");
    server.process().onExit().join();
  }

  private boolean answers() {
    try (Connection connection = connect()) {
      return connection.isValid(0);
    } catch (SQLException notYet) {
      return false;
    }
  }

  private Connection connect() throws SQLException {
    return DriverManager.getConnection(uncountedUri("postgres"));
  }

  private static int count(Connection connection, String database) throws SQLException {
    // A session has no application name until it has finished starting.
    try (PreparedStatement query =
        connection.prepareStatement(
            "select count(*) from pg_stat_activity where backend_type = 'client backend'"
                + " and datname = ? and application_name not in ('', ?)")) {
      query.setString(1, database);
      query.setString(2, OURS);
      try (ResultSet result = query.executeQuery()) {
        result.next();
        return result.getInt(1);
      }
    }
  }

  private void finish(String program, String... arguments) throws IOException {
    Server tool = launch(program, arguments);
    if (tool.process().onExit().join().exitValue() != 0) {
      throw new IllegalStateException(program + " failed: " + tool.output());
    }
  }

  private Server launch(String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      // PostgreSQL does not run as root.
      command.addAll(List.of("setpriv", "--reuid=" + USER, "--regid=" + USER, "--clear-groups"));
    }
    command.add(installed(program));
    command.addAll(List.of(arguments));
    return Server.start(
        command,
        Map.of("PGDATA", folder.resolve("data").toString(), "LC_ALL", "C"),
        folder.resolve(program + ".log"));
  }

  private static String installed(String program) throws IOException {
    try (Stream<Path> versions = Files.isDirectory(VERSIONS) ? Files.list(VERSIONS) : Stream.of()) {
      return versions
          .map(version -> version.resolve("bin").resolve(program))
          .filter(Files::isExecutable)
          .max(Comparator.naturalOrder())
          .orElseThrow(
              () ->
                  new IllegalStateException(
                      program + " is missing. Install Debian's package postgresql."))
          .toString();
    }
  }
}

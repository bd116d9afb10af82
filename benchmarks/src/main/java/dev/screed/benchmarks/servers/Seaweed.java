package dev.screed.benchmarks.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** An S3 server, SeaweedFS, with one bucket and one user. */
public record Seaweed(Server server, int port) implements AutoCloseable {
  public static final String BUCKET = "lake";
  public static final String ACCESS_KEY = "screed-tests";
  public static final String SECRET_KEY = "planted-store-key-7f3a9c";

  public static Seaweed start(Path folder) throws Exception {
    Files.createDirectories(folder);
    Path users =
        Files.writeString(
            folder.resolve("users.json"),
            """
            {"identities": [{"name": "tests", "actions": ["Admin", "Read", "Write", "List"],
              "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
            """
                .formatted(ACCESS_KEY, SECRET_KEY));
    int s3 = Server.freePort();
    int filer = Server.freePort();
    List<String> command =
        new ArrayList<>(
            List.of(
                Server.installed("weed"),
                "server",
                "-dir=" + folder,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=1024",
                "-volume.max=100",
                "-volume.minFreeSpace=0",
                "-filer.port=" + filer,
                "-filer.localSocket=" + folder.resolve("filer.sock"),
                "-s3",
                "-s3.port=" + s3,
                "-s3.ip.bind=127.0.0.1",
                "-s3.port.iceberg=0",
                "-s3.config=" + users,
                "-s3.localSocket=" + folder.resolve("s3.sock")));
    for (String port :
        List.of(
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port.grpc",
            "s3.port.grpc")) {
      command.add("-" + port + "=" + Server.freePort());
    }
    Server server = Server.start(command, Map.of(), folder.resolve("weed.log"));
    server.await(
        "a bucket",
        () -> Server.call("PUT", filer, "/buckets/" + BUCKET + "/ready", "yes").statusCode() < 300);
    server.await("S3", () -> Server.call("GET", s3, "/status", "").statusCode() < 500);
    return new Seaweed(server, s3);
  }

  /** Iceberg's keys for an S3 server on this port, which may be a proxy's. */
  public static Map<String, String> icebergKeys(int port) {
    return Map.of(
        "s3.endpoint",
        "http://127.0.0.1:" + port,
        "s3.path-style-access",
        "true",
        "s3.access-key-id",
        ACCESS_KEY,
        "s3.secret-access-key",
        SECRET_KEY,
        "client.region",
        "us-east-1");
  }

  @Override
  public void close() {
    server.close();
  }
}

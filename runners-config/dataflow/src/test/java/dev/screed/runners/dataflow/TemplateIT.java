package dev.screed.runners.dataflow;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts the built template as Google's launcher does, with every endpoint on loopback. */
class TemplateIT {
  private static final Path TEMPLATE = Path.of("target/template").toAbsolutePath();
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;

  @Test
  void launchWritesAJobFileWithNoSecretAndExits() throws Exception {
    Path catalog =
        Files.writeString(
            folder.resolve("catalog"), "format=iceberg\ntoken=${env:NOT_ON_THE_LAUNCHER}");
    List<String> parameters =
        new ArrayList<>(List.of("--table=db.*", "--catalog=" + catalog, "--mode=major"));
    for (String name :
        JSON.readTree(TEMPLATE.resolve("metadata.json").toFile()).findValuesAsText("name")) {
      if (!List.of("Screed", "table", "catalog", "mode").contains(name)) {
        parameters.add("--" + name + "=");
      }
    }

    assertThat(launch(parameters)).as(output()).isZero();

    JsonNode job = JSON.readTree(folder.resolve("job.json").toFile());
    assertThat(job.path("type").asText()).isEqualTo("JOB_TYPE_BATCH");
    assertThat(job.path("steps").findValues("user_name"))
        .map(JsonNode::toString)
        .anyMatch(step -> step.contains("Rewrite"))
        .anyMatch(step -> step.contains("Commit"))
        .anyMatch(step -> step.contains("Report"));
    assertThat(job.at("/environment/workerPools/0/numWorkers").asInt()).isEqualTo(4);
    assertThat(JSON.readTree(output()).path("message").asText()).startsWith("Submitted.");
  }

  @Test
  void badParameterIsLoggedAsAnErrorAndNoJobIsWritten() throws Exception {
    assertThat(launch(List.of("--table=/lake/events", "--mode=most"))).isEqualTo(2);

    assertThat(JSON.readTree(output()).path("severity").asText()).isEqualTo("ERROR");
    assertThat(folder.resolve("job.json")).doesNotExist();
  }

  private int launch(List<String> parameters) throws Exception {
    try (ServerSocket unused = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String endpoint = "http://127.0.0.1:" + unused.getLocalPort() + "/";
      String gcp = "org.apache.beam.sdk.extensions.gcp.";
      List<String> command =
          new ArrayList<>(
              List.of(
                  ProcessHandle.current().info().command().orElseThrow(),
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  setting("CLASSPATH").replace("/template", TEMPLATE.toString()),
                  setting("MAIN_CLASS"),
                  "--runner=DataflowRunner",
                  "--project=offline",
                  "--region=us-central1",
                  "--jobName=screed-1",
                  "--templateLocation=" + folder.resolve("job.json"),
                  "--stagingLocation=" + folder.resolve("staging"),
                  "--tempLocation=" + folder.resolve("temp"),
                  "--gcpTempLocation=" + folder.resolve("temp"),
                  "--labels={\"goog-dataflow-provided-template-type\":\"flex\"}",
                  "--maxNumWorkers=4",
                  "--serviceAccount=worker@offline.invalid",
                  "--workerMachineType=n2-standard-4",
                  "--credentialFactoryClass=" + gcp + "auth.NoopCredentialFactory",
                  "--pathValidatorClass=" + gcp + "storage.NoopPathValidator",
                  "--dataflowEndpoint=" + endpoint,
                  "--apiRootUrl=" + endpoint,
                  "--gcsEndpoint=" + endpoint));
      command.addAll(parameters);
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(folder.resolve("output").toFile())
              .start();
      try {
        assertThat(process.waitFor(3, TimeUnit.MINUTES)).as("the launcher exits").isTrue();
        return process.exitValue();
      } finally {
        process.destroyForcibly();
      }
    }
  }

  private String output() throws IOException {
    return Files.readString(folder.resolve("output"));
  }

  private static String setting(String name) throws IOException {
    String prefix = "ENV FLEX_TEMPLATE_JAVA_" + name + "=";
    return Files.readAllLines(TEMPLATE.resolve("Dockerfile")).stream()
        .filter(line -> line.startsWith(prefix))
        .findFirst()
        .orElseThrow()
        .substring(prefix.length());
  }
}

package dev.screed.runners.dataflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.runners.RunnerSetup;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataflowSetupTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "--workerMachineType=e2-medium, 3, true",
    "--maxNumWorkers=5 --workerMachineType=n2-custom-8-32768, 40, true",
    "--numWorkers=2 --maxNumWorkers=9 --workerMachineType=n2-standard-16 --templateLocation=job,"
        + " 32, false"
  })
  void shardsComeFromTheWorkersAndATemplateIsNotAwaited(String flags, int slots, boolean waits)
      throws IOException {
    String[] args = ("--runner=DataflowRunner " + flags).split(" ");

    RunnerSetup setup = RunnerSetup.prepare(PipelineOptionsFactory.fromArgs(args).create(), folder);

    assertThat(setup.slots()).isEqualTo(slots);
    assertThat(setup.waits()).isEqualTo(waits);
  }
}

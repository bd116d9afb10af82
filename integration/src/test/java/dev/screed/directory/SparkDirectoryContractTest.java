package dev.screed.directory;

import dev.screed.integration.OnSpark;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OnSpark.class)
class SparkDirectoryContractTest extends DirectoryContractTest {}

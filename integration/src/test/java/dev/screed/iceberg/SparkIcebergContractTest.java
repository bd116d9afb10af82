package dev.screed.iceberg;

import dev.screed.integration.OnSpark;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OnSpark.class)
class SparkIcebergContractTest extends IcebergContractTest {}

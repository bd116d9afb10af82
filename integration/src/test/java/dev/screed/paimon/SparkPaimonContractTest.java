package dev.screed.paimon;

import dev.screed.integration.OnSpark;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OnSpark.class)
class SparkPaimonContractTest extends PaimonContractTest {}

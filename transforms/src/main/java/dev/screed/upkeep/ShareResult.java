package dev.screed.upkeep;

import dev.screed.serde.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * What one share of an upkeep task came to: the kind's own result, an error, or neither if the run
 * had no time for it.
 */
public record ShareResult(@Nullable Bytes result, @Nullable String error) {}

package dev.screed.spi;

import dev.screed.config.CompactionPolicy;
import dev.screed.serde.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One state of a table, which every later step and every retry of a run sees.
 *
 * @param snapshotId null for a table with no snapshot
 * @param version differs after any change to the table. It is null if the kind cannot tell.
 * @param identity the same for tables that share their files though each has a history of its own
 * @param goesByClock whether the table's own options can make a rewrite due as time passes
 * @param expiresPartitions whether it has upkeep that must precede a compaction
 * @param state the kind's own record of the snapshot, the schema and the properties
 */
public record TablePin(
    @Nullable String snapshotId,
    @Nullable String version,
    @Nullable String identity,
    boolean goesByClock,
    boolean expiresPartitions,
    CompactionPolicy policy,
    TableWishes wishes,
    List<String> warnings,
    Bytes state) {}

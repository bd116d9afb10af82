package dev.screed.columnar.orc.copy;

import dev.screed.serde.Bytes;
import java.util.List;

/**
 * A finished file, none of whose numbers is NaN.
 *
 * @param tail all that follows its stripes, which is enough for a reader of its statistics
 */
public record WrittenOrcFile(
    String location, long bytes, long rows, List<Long> stripeOffsets, Bytes tail) {}

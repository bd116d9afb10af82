package dev.screed.sort;

import dev.screed.serde.Bytes;

/**
 * A place in a sort's order. Among rows of one key, the one that was read first goes first, so even
 * the rows of a single key can be divided.
 */
record RowPlace(Bytes key, long row) {}

package dev.screed.config;

import java.io.Serializable;

/**
 * Where a table stands in a repeated run.
 *
 * @param minorAt when a round last met its minor interval, or 0
 * @param fullAt the same for its full interval
 */
public record Round(long minorAt, long fullAt) implements Serializable {}

package dev.screed.table;

import org.jspecify.annotations.Nullable;

/** What became of one group, and why if it did not commit. */
public record Verdict(Group group, Outcome outcome, @Nullable String error) {}

package dev.screed.model;

/**
 * What became of the rows of one part. Unless they were sorted, those kept lie in the outputs in
 * their order, just after those of the part before.
 */
public record PartRows(String location, boolean wholeFile, long read, long kept) {}

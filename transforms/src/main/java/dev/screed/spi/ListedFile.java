package dev.screed.spi;

/** A file as a store's listing shows it. */
public record ListedFile(String location, long bytes, long modifiedMillis) {}

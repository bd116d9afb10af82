package dev.screed.columnar;

import java.io.OutputStream;

/** A new, empty file. The writer closes the stream. */
public record Destination(String location, OutputStream stream) {}

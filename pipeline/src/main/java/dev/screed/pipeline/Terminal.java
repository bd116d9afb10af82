package dev.screed.pipeline;

import java.util.regex.Pattern;

/** Keeps text from tables and files from acting on a terminal. */
final class Terminal {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]");

  private Terminal() {}

  /** Spells out control characters, so that a partition value cannot move the cursor. */
  static String plain(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(control -> "\\\\u%04x".formatted((int) control.group().charAt(0)));
  }
}

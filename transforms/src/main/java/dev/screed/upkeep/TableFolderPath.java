package dev.screed.upkeep;

import dev.screed.error.Failure;
import java.util.regex.Pattern;

/** A table's folder, under the spellings that certainly mean the same place. */
final class TableFolderPath {
  private static final Pattern OTHER_SCHEMES = Pattern.compile("^file:|(?<=^s3)[an](?=:)");
  private static final Pattern SLASHES = Pattern.compile("//+");

  private final String asGiven;
  private final String plain;

  TableFolderPath(String root) {
    this.asGiven = root + "/";
    this.plain = plain(asGiven);
  }

  /** Whether a listing of the folder should show this file. */
  boolean holds(String location) {
    return location.startsWith(asGiven) || plain(location).startsWith(plain);
  }

  /** The path of a listed file below the folder. */
  String below(String listed) {
    if (!listed.startsWith(asGiven)) {
      throw new Failure(
          "The listing of %s has %s, which lies outside it.".formatted(asGiven, listed));
    }
    return listed.substring(asGiven.length());
  }

  private static String plain(String location) {
    return SLASHES.matcher(OTHER_SCHEMES.matcher(location).replaceFirst("")).replaceAll("/");
  }
}

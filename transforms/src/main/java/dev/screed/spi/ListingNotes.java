package dev.screed.spi;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a table's listing has to tell, beside its files.
 *
 * @param ignoredFiles how many files were passed over as not being data, by reason
 * @param ifNoFiles a warning that holds only if no share of the listing finds a file
 */
public record ListingNotes(
    List<String> warnings, Map<String, Long> ignoredFiles, List<String> ifNoFiles) {
  public static final ListingNotes PLAIN = new ListingNotes(List.of(), Map.of());

  public ListingNotes(List<String> warnings, Map<String, Long> ignoredFiles) {
    this(warnings, ignoredFiles, List.of());
  }

  /** With those of another share. */
  public ListingNotes plus(ListingNotes more) {
    Map<String, Long> ignored = new TreeMap<>(ignoredFiles);
    more.ignoredFiles.forEach((reason, files) -> ignored.merge(reason, files, Long::sum));
    return new ListingNotes(
        Stream.concat(warnings.stream(), more.warnings.stream()).distinct().toList(),
        ignored,
        Stream.concat(ifNoFiles.stream(), more.ifNoFiles.stream()).toList());
  }
}

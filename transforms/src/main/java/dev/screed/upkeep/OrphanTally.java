package dev.screed.upkeep;

import dev.screed.spi.StreamingWriter;
import dev.screed.spi.UpkeepResult;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What became of some of a table's unreferenced files.
 *
 * @param strangers how many are not the format's, with the first few paths in {@code examples}
 * @param held how many {@code holder} may yet commit
 */
public record OrphanTally(
    UpkeepResult deleted,
    long strangers,
    List<String> examples,
    long held,
    @Nullable StreamingWriter holder) {
  private static final int MOST_EXAMPLES = 10;
  private static final Logger LOG = LoggerFactory.getLogger(OrphanTally.class);

  public static OrphanTally of(UpkeepResult result) {
    return of(result, List.of(), 0, null);
  }

  static OrphanTally of(
      UpkeepResult deleted, List<String> strangers, long held, @Nullable StreamingWriter holder) {
    strangers.forEach(path -> LOG.info("Kept {}, which is not the table's", path));
    return new OrphanTally(deleted, strangers.size(), firstFew(strangers.stream()), held, holder);
  }

  public OrphanTally plus(OrphanTally other) {
    return new OrphanTally(
        deleted.plusFilesOf(other.deleted),
        strangers + other.strangers,
        firstFew(Stream.concat(examples.stream(), other.examples.stream())),
        held + other.held,
        holder == null ? other.holder : holder);
  }

  public UpkeepResult result() {
    List<String> warnings = new ArrayList<>();
    if (strangers > 0) {
      String more =
          strangers > examples.size() ? ", and %d more".formatted(strangers - examples.size()) : "";
      warnings.add(
          "The table does not refer to these files in its folder, but its format does not write such files there, so they are kept: %s%s."
              .formatted(String.join(", ", examples), more));
    }
    if (held > 0 && holder != null) {
      warnings.add(holder.holdsBackOrphans(held));
    }
    return deleted.warning(warnings);
  }

  private static List<String> firstFew(Stream<String> paths) {
    return paths.sorted().limit(MOST_EXAMPLES).toList();
  }
}

package dev.screed.directory.format;

import dev.screed.directory.schema.Member;
import dev.screed.table.DataFormat;
import dev.screed.table.Refusal;

/** Words the refusal of a file that cannot be kept exactly. */
final class Unsupported {
  private Unsupported() {}

  static Refusal because(String file, String cause) {
    return new Refusal(
        "%s cannot be rewritten exactly: %s. Move it away, or leave its folder out with --partition."
            .formatted(file, cause));
  }

  static Refusal in(DataFormat output, String file, Member column, String cause) {
    return new Refusal(
        "The column %s of %s cannot be written as %s, which %s. Choose another --outputFormat."
            .formatted(column.name(), file, output.label(), cause));
  }
}

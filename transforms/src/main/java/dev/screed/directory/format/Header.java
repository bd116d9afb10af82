package dev.screed.directory.format;

import dev.screed.directory.schema.DataType.Struct;
import dev.screed.table.DataFormat;
import java.util.Map;

/**
 * What a file says about its rows, less all that differs between two files of one job.
 *
 * @param declared the schema as the format's library has it
 * @param metadata the entries that readers depend on
 * @param hybridCalendar whether an ORC file counts days before 1582 as Julian
 */
public record Header(
    DataFormat format,
    Struct schema,
    Object declared,
    Map<String, String> metadata,
    boolean hybridCalendar) {
  /** Files that differ in this mean different days by the same number. Empty for most. */
  public String calendar() {
    return Calendars.of(schema, metadata);
  }
}

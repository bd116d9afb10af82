package dev.screed.paimon.format;

import dev.screed.error.Failure;
import dev.screed.paimon.table.FieldTypes;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.TimeZone;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.columnar.ColumnarRowIterator;
import org.apache.paimon.format.FormatReaderFactory;
import org.apache.paimon.format.orc.reader.AbstractOrcColumnVector;
import org.apache.paimon.options.Options;
import org.apache.paimon.reader.FileRecordIterator;
import org.apache.paimon.reader.FileRecordReader;
import org.apache.paimon.shade.org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.paimon.shade.org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.paimon.shade.org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.paimon.shade.org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.paimon.shade.org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.paimon.shade.org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.paimon.shade.org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/** Paimon's ORC reader, with each batch mended or rejected where that reader changes values. */
record ExactPaimonOrcReader(
    FileRecordReader<InternalRow> reader,
    String location,
    TimeZone ownZone,
    Optional<TimeZone> foreignZone)
    implements FileRecordReader<InternalRow> {

  private static final long CLOCK_CHANGE_MILLIS = Duration.ofHours(1).toMillis();
  private static final int NANOS_PER_MILLI = 1_000_000;

  static FileRecordReader<InternalRow> open(
      Options options,
      DataFormat output,
      FormatReaderFactory readers,
      FormatReaderFactory.Context file,
      RowType type)
      throws IOException {
    String location = file.filePath().toString();
    boolean fixesShift =
        output != DataFormat.ORC
            && LegacyOrcInstants.areUsed(options)
            && has(type, DataTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    boolean skipsHours =
        !TimeZone.getDefault().toZoneId().getRules().isFixedOffset()
            && has(type, DataTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE);
    Optional<TimeZone> recorded =
        fixesShift || skipsHours ? StoredFooter.zoneOfOrc(file) : Optional.empty();
    if (fixesShift && recorded.isEmpty() && !LegacyOrcInstants.zoneIsConfirmed(options)) {
      throw LegacyOrcInstants.unconfirmedZone(location);
    }
    Optional<TimeZone> zone = recorded.filter(its -> !its.hasSameRules(TimeZone.getDefault()));
    if (fixesShift && zone.isPresent()) {
      throw wrongZone(location, zone.get());
    }
    return new ExactPaimonOrcReader(
        readers.createReader(file), location, TimeZone.getDefault(), zone);
  }

  @Override
  public @Nullable FileRecordIterator<InternalRow> readBatch() throws IOException {
    FileRecordIterator<InternalRow> rows = reader.readBatch();
    if (rows instanceof ColumnarRowIterator columnar) {
      Arrays.stream(columnar.batch().columns)
          .filter(AbstractOrcColumnVector.class::isInstance)
          .findFirst()
          .map(column -> batchOf((AbstractOrcColumnVector) column))
          .ifPresent(batch -> mendAll(batch.cols, batch.size));
    }
    return rows;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private void mendAll(ColumnVector[] columns, int count) {
    for (ColumnVector column : columns) {
      mend(column, count);
    }
  }

  private void mend(ColumnVector column, int count) {
    if (count == 0 || (column.isRepeating && !column.noNulls && column.isNull[0])) {
      return;
    }
    if (column instanceof DoubleColumnVector numbers) {
      // ORC takes a batch of 0.0 and -0.0 for one repeated value, though it has read each.
      numbers.isRepeating &= !Arrays.stream(numbers.vector, 0, count).allMatch(value -> value == 0);
    } else if (column instanceof TimestampColumnVector times) {
      for (int i = 0; i < (times.isRepeating ? 1 : count); i++) {
        if (times.noNulls || !times.isNull[i]) {
          mendTime(times, i);
        }
      }
    } else if (column instanceof StructColumnVector struct) {
      mendAll(struct.fields, count);
    } else if (column instanceof ListColumnVector list) {
      mend(list.child, list.childCount);
    } else if (column instanceof MapColumnVector map) {
      mend(map.keys, map.childCount);
      mend(map.values, map.childCount);
    }
  }

  private void mendTime(TimestampColumnVector times, int i) {
    // Arrow's writer counts the fraction of a time before 1970 backwards, which Paimon rejects.
    if (times.nanos[i] % NANOS_PER_MILLI < 0) {
      times.time[i]--;
      times.nanos[i] = Math.floorMod(times.nanos[i], NANOS_PER_MILLI);
    }
    // A time in the hour that this zone's clocks skip has been moved to one of the hours beside it.
    if (foreignZone.isPresent()
        && ownZone.getOffset(times.time[i] + CLOCK_CHANGE_MILLIS)
            > ownZone.getOffset(times.time[i] - CLOCK_CHANGE_MILLIS)) {
      throw wrongZone(location, foreignZone.get());
    }
  }

  private static Failure wrongZone(String location, TimeZone writer) {
    return new Failure(
        "%s was written in the time zone %s, and Paimon's ORC reader shifts some of its timestamps in this JVM's zone, %s. Run with -Duser.timezone=%s."
            .formatted(location, writer.getID(), TimeZone.getDefault().getID(), writer.getID()));
  }

  private static boolean has(RowType type, DataTypeRoot root) {
    return !FieldTypes.allParts(type, part -> part != root);
  }

  private static VectorizedRowBatch batchOf(AbstractOrcColumnVector column) {
    return partOf(column, "orcBatch", VectorizedRowBatch.class);
  }

  static ColumnVector vectorOf(AbstractOrcColumnVector column) {
    return partOf(column, "vector", ColumnVector.class);
  }

  private static <T> T partOf(AbstractOrcColumnVector column, String field, Class<T> type) {
    try {
      return type.cast(ExactFormats.field(AbstractOrcColumnVector.class, field).get(column));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This version of Paimon is not supported.", e);
    }
  }
}

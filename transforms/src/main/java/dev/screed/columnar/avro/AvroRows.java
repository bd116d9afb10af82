package dev.screed.columnar.avro;

import static java.util.Objects.requireNonNull;

import dev.screed.columnar.vector.LongValues;
import dev.screed.error.FileDamage;
import dev.screed.memory.ByteArrays;
import java.util.List;

/**
 * Reads rows in one loop, which has the common types of field inline. A call to a node for each
 * value takes twice as long.
 */
final class AvroRows {
  private final AvroField[] fields;

  AvroRows(List<AvroField> fields) {
    this.fields = fields.toArray(AvroField[]::new);
  }

  /** Reads at least one row, and no more once {@code bytes} are used. Returns their number. */
  int read(AvroCursor in, int most, long bytes) {
    // A field takes a byte at least.
    int room = (int) Math.min(most, 1 + bytes / fields.length);
    for (AvroField field : fields) {
      field.open(room);
    }
    long stop = in.position() + bytes;
    int rows = 0;
    do {
      readRow(in, rows);
    } while (++rows < room && in.position() < stop);
    for (AvroField field : fields) {
      field.close(rows);
    }
    return rows;
  }

  private void readRow(AvroCursor in, int row) {
    byte[] bytes = in.bytes();
    int at = in.position();
    int limit = at + in.remaining();
    for (AvroField field : fields) {
      // Whatever is read beyond the limit is within the array's slack.
      FileDamage.check(at <= limit, "a value is longer than its block");
      if (field.nullByte != AvroField.NOT_NULLABLE) {
        int branch = bytes[at++];
        if (branch == field.nullByte) {
          field.definitions[field.firstEntry + row] = 0;
          continue;
        }
        FileDamage.check(branch == 2 - field.nullByte, "a union's branch is out of range");
      }
      long word = ByteArrays.getLong(bytes, at);
      AvroField.Kind kind = field.kind;
      long number;
      if (kind == AvroField.Kind.DOUBLE) {
        number = word;
        at += Double.BYTES;
      } else if (kind == AvroField.Kind.BOOLEAN) {
        number = word & 0xFF;
        FileDamage.check(number <= 1, "a boolean is neither true nor false");
        at++;
      } else if (kind == AvroField.Kind.SHORT_DECIMAL) {
        number = Long.reverseBytes(word) >> (Long.SIZE - Byte.SIZE * field.width);
        at += field.width;
      } else if (kind == AvroField.Kind.OTHER) {
        in.moveTo(at);
        field.node.read(in, 0);
        at = in.position();
        continue;
      } else {
        if ((word & 0x80) == 0) {
          number = ((word & 0xFF) >>> 1) ^ -(word & 1);
          at++;
        } else if (AvroCursor.holdsNumber(word)) {
          number = AvroCursor.numberIn(word);
          at += AvroCursor.lengthOfNumberIn(word);
        } else {
          in.moveTo(at);
          number = in.readLong();
          at = in.position();
        }
        if (kind == AvroField.Kind.SIZED) {
          FileDamage.check(number >= 0 && number <= limit - at, "a value is longer than its block");
          requireNonNull(field.strings).addFromSlack(bytes, at, (int) number);
          at += (int) number;
          continue;
        } else if (kind == AvroField.Kind.SKIPPED_NUMBER) {
          continue;
        } else if (kind == AvroField.Kind.SIZED_DECIMAL) {
          FileDamage.check(number >= 0 && number <= limit - at, "a value is longer than its block");
          int length = (int) number;
          number = LongValues.fromTwosComplement(bytes, at, length);
          at += length;
        }
        FileDamage.check(
            kind != AvroField.Kind.INT || number == (int) number, "an integer is out of range");
      }
      field.numbers[field.count++] = number;
    }
    in.moveTo(at);
  }
}

package dev.screed.columnar.avro;

import com.github.luben.zstd.ZstdDecompressCtx;
import dev.screed.error.FileDamage;
import dev.screed.io.ReadBuffer;
import dev.screed.io.SeekableSource;
import dev.screed.serde.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.hadoop.util.functional.ConsumerRaisingIOE;

/**
 * Reads a few numbers and texts of each record of an Avro file, and steps over the rest. It is for
 * many small files of few schemas, on which Avro's own reader spends most of its time starting.
 */
public final class AvroFieldScan {
  private static final int READ_AHEAD = 1 << 20;

  /** Says where a field's value goes. A record's fields are asked about only if it has a slot. */
  public interface Slots {
    /** Negative for a field that is not wanted. */
    int of(Schema.Field field);
  }

  /** The wanted values of one record, valid until the next. */
  public static final class Values {
    private final AvroCursor cursor = new AvroCursor();
    private final boolean[] present;
    private final long[] numbers;
    private final int[] starts;
    private final int[] from;
    private final int[] to;

    private Values(int slots) {
      present = new boolean[slots];
      numbers = new long[slots];
      starts = new int[slots];
      from = new int[slots];
      to = new int[slots];
    }

    /** False for a null, and for a field that the file lacks. */
    public boolean has(int slot) {
      return present[slot];
    }

    public long number(int slot) {
      FileDamage.check(present[slot], "a field that it must have is missing");
      return numbers[slot];
    }

    public String text(int slot) {
      return new String(cursor.bytes(), starts[slot], (int) number(slot), StandardCharsets.UTF_8);
    }

    /** Holds the record as it is encoded. */
    public byte[] array() {
      return cursor.bytes();
    }

    /** Where a field's encoding starts in {@link #array}, with its union's branch if it has one. */
    public int from(int slot) {
      return from[slot];
    }

    public int to(int slot) {
      return to[slot];
    }

    public Bytes bytes(int slot) {
      return Bytes.copyOf(ByteBuffer.wrap(cursor.bytes(), starts[slot], (int) number(slot)));
    }
  }

  private final Map<String, Schema> schemas = new ConcurrentHashMap<>();
  private final int slotCount;
  private final Slots slots;

  public AvroFieldScan(int slotCount, Slots slots) {
    this.slotCount = slotCount;
    this.slots = slots;
  }

  public static Map<String, String> headerOf(SeekableSource file) throws IOException {
    return blocksOf(file).metadata();
  }

  public Schema schemaOf(SeekableSource file) throws IOException {
    return schemaOf(blocksOf(file));
  }

  private Schema schemaOf(AvroBlocks blocks) {
    return schemas.computeIfAbsent(
        blocks.schemaJson(),
        json ->
            new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false).parse(json));
  }

  private static AvroBlocks blocksOf(SeekableSource file) throws IOException {
    ReadBuffer buffer = new ReadBuffer(READ_AHEAD);
    buffer.attach(file);
    return new AvroBlocks(buffer);
  }

  /** Several threads may call it at once. */
  public void read(SeekableSource file, ConsumerRaisingIOE<Values> records) throws IOException {
    AvroBlocks blocks = blocksOf(file);
    Schema schema = schemaOf(blocks);
    Values values = new Values(slotCount);
    AvroNode row = fields(schema, values);
    try (ZstdDecompressCtx zstd = new ZstdDecompressCtx()) {
      AvroDecompressor decompressor = new AvroDecompressor(zstd);
      while (blocks.next()) {
        blocks.open(decompressor, values.cursor);
        for (long left = blocks.rows(); left > 0; left--) {
          Arrays.fill(values.present, false);
          row.read(values.cursor, 0);
          records.accept(values);
        }
        FileDamage.check(values.cursor.remaining() == 0, "a block has bytes after its last row");
      }
    }
  }

  private AvroNode fields(Schema record, Values values) {
    return AvroNode.sequence(
        record.getFields().stream().map(field -> field(field, values)).toList());
  }

  private AvroNode field(Schema.Field field, Values values) {
    int slot = slots.of(field);
    AvroNode value = node(field.schema(), slot, values);
    return slot < 0
        ? value
        : (in, repetition) -> {
          values.from[slot] = in.position();
          value.read(in, repetition);
          values.to[slot] = in.position();
        };
  }

  private AvroNode node(Schema schema, int slot, Values values) {
    if (slot < 0) {
      return AvroSkips.of(schema);
    }
    return switch (schema.getType()) {
      case RECORD -> fields(schema, values);
      case UNION ->
          AvroSkips.union(schema.getTypes().stream().map(one -> node(one, slot, values)).toList());
      case INT, LONG ->
          (in, repetition) -> {
            values.numbers[slot] = in.readLong();
            values.present[slot] = true;
          };
      case STRING, BYTES ->
          (in, repetition) -> {
            values.numbers[slot] = in.readLong();
            values.starts[slot] = in.take(values.numbers[slot]);
            values.present[slot] = true;
          };
      default -> AvroSkips.of(schema);
    };
  }
}

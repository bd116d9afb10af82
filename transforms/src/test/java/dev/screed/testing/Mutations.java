package dev.screed.testing;

import java.util.List;
import java.util.Random;

/** Seeded damage to bytes and to text. */
public final class Mutations {
  private Mutations() {}

  public static int rounds(int usual) {
    return Boolean.getBoolean("screed.soak") ? 20 * usual : usual;
  }

  /** Flips a bit, or writes a number so large that it would be a dangerous length. */
  public static byte[] at(byte[] whole, int position, Random random) {
    byte[] bytes = whole.clone();
    if (random.nextInt(3) > 0 || position + 4 > bytes.length) {
      bytes[position] ^= (byte) (1 << random.nextInt(8));
    } else {
      byte[] varint = {(byte) 0xFE, (byte) 0xFF, (byte) 0xFF, 0x27};
      System.arraycopy(varint, 0, bytes, position, varint.length);
    }
    return bytes;
  }

  public static String of(String text, Random random) {
    List<String> inserts =
        List.of(
            "",
            "-",
            ".",
            "..",
            "/",
            "=",
            ",",
            " ",
            "%s",
            "\0",
            "\n",
            "e9",
            "٣",
            "99999999999999999999");
    StringBuilder changed = new StringBuilder(text);
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      int at = random.nextInt(changed.length() + 1);
      changed.replace(at, at + random.nextInt(3), inserts.get(random.nextInt(inserts.size())));
    }
    return changed.toString();
  }
}

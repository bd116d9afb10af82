package dev.screed.columnar.orc.copy;

import java.io.IOException;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** A file needs ORC's own reader, which also says what is wrong with a damaged one. */
public final class Unspliceable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private Unspliceable(String reason, @Nullable Throwable cause) {
    super(reason, cause);
  }

  public static void unless(boolean holds, String reason) {
    if (!holds) {
      throw new Unspliceable(reason, null);
    }
  }

  /** For work on bytes that are in memory, where no failure can be the store's. */
  static <T> T ifFailing(IOSupplier<T> decoding) {
    try {
      return decoding.get();
    } catch (Unspliceable e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new Unspliceable("it cannot be decoded", e);
    }
  }
}

package dev.screed.table;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** An enum whose constants users see, and type, as {@code lower-case-words}. */
public interface Labelled {
  String name();

  default String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Finds a constant by its label, whatever the letter case and the separators. */
  static <E extends Enum<E> & Labelled> Optional<E> find(Class<E> type, String text) {
    String wanted = text.strip().replaceAll("[-_]", "");
    return Arrays.stream(type.getEnumConstants())
        .filter(constant -> constant.name().replace("_", "").equalsIgnoreCase(wanted))
        .findFirst();
  }
}

package dev.screed.pipeline;

import dev.screed.table.Labelled;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.Optional;

/** The tables that {@code --demo} builds. */
enum Sample implements Labelled {
  ICEBERG,
  PAIMON;

  /** A bare {@code --demo} is Iceberg. */
  static Optional<Sample> named(String name) {
    return name.equalsIgnoreCase("true") ? Optional.of(ICEBERG) : Labelled.find(Sample.class, name);
  }

  TableRef build(java.nio.file.Path folder) throws IOException {
    String location = folder.resolve("events").toString();
    switch (this) {
      case ICEBERG -> IcebergSample.build(location);
      case PAIMON -> PaimonSample.build(location);
    }
    return TableRef.path(location);
  }
}

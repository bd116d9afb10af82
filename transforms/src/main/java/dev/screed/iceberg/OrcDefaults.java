package dev.screed.iceberg;

import dev.screed.columnar.OrcSources;
import dev.screed.columnar.Source;
import dev.screed.store.Stores;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Finds the default values that Iceberg's ORC reader throws on, so that they can be supplied. */
final class OrcDefaults {
  private OrcDefaults() {}

  static List<Types.NestedField> missingFrom(
      InputFile file, Schema schema, @Nullable NameMapping mapping) throws IOException {
    List<Types.NestedField> defaulted =
        TypeUtil.indexById(schema.asStruct()).values().stream()
            .filter(field -> field.initialDefault() != null)
            .toList();
    if (defaulted.isEmpty()) {
      return defaulted;
    }
    Set<Integer> present = new HashSet<>();
    try (Source source = new FileSource(file);
        org.apache.orc.Reader reader = OrcSources.open(source, Stores.configuration())) {
      collectIds(reader.getSchema(), List.of(), mapping, present);
    }
    return defaulted.stream().filter(field -> !present.contains(field.fieldId())).toList();
  }

  private static void collectIds(
      org.apache.orc.TypeDescription type,
      List<String> path,
      @Nullable NameMapping mapping,
      Set<Integer> ids) {
    String id = type.getAttributeValue("iceberg.id");
    MappedField mapped = mapping == null || path.isEmpty() ? null : mapping.find(path);
    if (id != null) {
      ids.add(Integer.parseInt(id));
    } else if (mapped != null) {
      ids.add(mapped.id());
    }
    List<String> names =
        switch (type.getCategory()) {
          case STRUCT -> type.getFieldNames();
          case LIST -> List.of("element");
          case MAP -> List.of("key", "value");
          default -> List.of();
        };
    for (int i = 0; i < names.size(); i++) {
      collectIds(
          type.getChildren().get(i),
          Stream.concat(path.stream(), Stream.of(names.get(i))).toList(),
          mapping,
          ids);
    }
  }
}

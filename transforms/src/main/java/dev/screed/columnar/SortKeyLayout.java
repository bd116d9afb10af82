package dev.screed.columnar;

import static java.util.stream.Collectors.toSet;

import dev.screed.columnar.parquet.ParquetLayout;
import java.util.List;
import java.util.Set;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;

/** Just those columns of a layout that hold its sort key, and where the key then lies. */
public record SortKeyLayout(ParquetLayout layout, List<SortKeyColumn> key) {
  public static SortKeyLayout of(ParquetLayout all, List<SortKeyColumn> key) {
    List<ColumnDescriptor> leaves = all.schema().getColumns();
    Set<String> names =
        key.stream().map(column -> leaves.get(column.leaf()).getPath()[0]).collect(toSet());
    MessageType schema =
        new MessageType(
            all.schema().getName(),
            all.schema().getFields().stream()
                .filter(field -> names.contains(field.getName()))
                .toList());
    return new SortKeyLayout(
        new ParquetLayout(schema, all.properties(), all.codec(), all.level(), all.rowGroupBytes()),
        key.stream()
            .map(
                column ->
                    new SortKeyColumn(
                        schema.getColumns().indexOf(leaves.get(column.leaf())), column.order()))
            .toList());
  }
}

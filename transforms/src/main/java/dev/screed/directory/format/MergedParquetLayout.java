package dev.screed.directory.format;

import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.config.OutputCodec;
import dev.screed.directory.metadata.CalendarMarks;
import dev.screed.directory.metadata.FileHeader;
import dev.screed.directory.schema.ParquetTypes;
import dev.screed.memory.MemoryBudget;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.schema.MessageType;

/** How a group's Parquet outputs are written, so that they have what its inputs had. */
record MergedParquetLayout(OutputTarget target) {

  private static final int ROW_GROUP_BYTES = 128 << 20;

  /** A bloom filter takes the smallest of these sizes that suits its chunk: 2 KB to 1 MB. */
  private static final int BLOOM_FILTER_SIZES = 10;

  ParquetLayout with(OutputCodec codec, List<SortingColumn> sorted, MemoryBudget memory) {
    MessageType parquet = target.parquetSchema();
    Set<List<String>> filtered = target.extras.filtered();
    List<List<String>> leaves = ParquetTypes.leafPaths(target.schema());
    List<String[]> names = parquet.getPaths();
    // Until its size is settled a filter takes twice its largest.
    long filterBytes = memory.bloomFilterBytes() / 2 / Math.max(1, filtered.size());
    ParquetProperties.Builder properties =
        ParquetProperties.builder()
            .withExtraMetaData(target.metadata)
            .withAdaptiveBloomFilterEnabled(true)
            .withMaxBloomFilterBytes(
                (int) Math.min(ParquetProperties.DEFAULT_MAX_BLOOM_FILTER_BYTES, filterBytes));
    for (int i = 0; i < leaves.size(); i++) {
      if (filtered.contains(leaves.get(i))) {
        String name = String.join(".", names.get(i));
        properties.withBloomFilterEnabled(name, true);
        properties.withBloomFilterCandidatesNumber(name, BLOOM_FILTER_SIZES);
      }
    }
    return new ParquetLayout(
        parquet,
        properties.build(),
        codec,
        null,
        ROW_GROUP_BYTES,
        footer -> edit(footer, leaves, sorted),
        /* bloomsDictionaries= */ true,
        /* copiesPages= */ true,
        /* twins= */ List.of());
  }

  private void edit(FileMetaData footer, List<List<String>> leaves, List<SortingColumn> sorted) {
    if (!sorted.isEmpty()) {
      footer.row_groups.forEach(group -> group.setSorting_columns(sorted));
    }
    if (target.metadata.containsKey(CalendarMarks.FOREIGN_INT96)) {
      footer.created_by = "screed with " + footer.created_by;
    }
    List<SchemaElement> elements = ParquetFooters.leaves(footer);
    bareTimes().forEach(path -> elements.get(leaves.indexOf(path)).unsetLogicalType());
  }

  /** Those that are bare in every file that has them. */
  private Set<List<String>> bareTimes() {
    Set<List<String>> bare = new HashSet<>();
    target.inputs.values().forEach(header -> bare.addAll(header.bareTimes()));
    for (FileHeader header : target.inputs.values()) {
      Set<List<String>> annotated = new HashSet<>(header.typedColumns().keySet());
      annotated.removeAll(header.bareTimes());
      bare.removeAll(annotated);
    }
    return bare;
  }
}

package dev.screed.transforms;

import dev.screed.table.Bytes;
import dev.screed.table.Group;
import dev.screed.table.LiveFile;
import dev.screed.table.RecordCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Files of several groups of one table, already encoded. Runners charge by the element, and the
 * direct runner decodes and encodes each one several times over in a shuffle.
 */
record FileBatch(int table, Bytes packed) {
  private record GroupFiles(Group group, List<LiveFile> files) {}

  private record Content(List<GroupFiles> groups) {}

  static FileBatch of(int table, List<Map.Entry<Group, List<LiveFile>>> groups) {
    return new FileBatch(
        table,
        RecordCodec.encode(
            new Content(
                groups.stream()
                    .map(group -> new GroupFiles(group.getKey(), group.getValue()))
                    .toList())));
  }

  void addTo(Map<Group, List<LiveFile>> groups) {
    for (GroupFiles group : RecordCodec.decode(Content.class, packed).groups) {
      groups.computeIfAbsent(group.group, key -> new ArrayList<>()).addAll(group.files);
    }
  }
}

package dev.screed.directory.scan;

import dev.screed.directory.swap.FileStamp;
import dev.screed.model.Group;
import dev.screed.model.LiveFile;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.Listing;
import dev.screed.spi.ListingNotes;
import dev.screed.table.DataFormat;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists a directory. One worker walks the folders, and many may look into the files. */
public record DirectoryListing(PinnedDirectory directory, BiConsumer<Group, LiveFile> files) {
  /** A look into a file takes about as long as this many entries of a manifest. */
  private static final int COST_OF_A_LOOK = 10;

  /**
   * An Avro file has no footer, so its rows are counted. This many bytes cost as one entry does.
   */
  private static final int COUNTED_BYTES = 50_000;

  /**
   * @param format that of a copy, which all shares must agree on
   */
  private record Share(List<String> folders, @Nullable DataFormat format) {}

  public Listing list(long mostFiles) throws IOException {
    DirectoryScan.Tree tree = DirectoryScan.walk(directory, false);
    List<Listing.Span> spans = Listing.spans(tree.chosen(), DirectoryListing::weigh, mostFiles);
    if (spans.size() > 1 && foldersAreIndependent(tree)) {
      DataFormat format = directory.output() == null ? null : formatOfCopy(tree).orElse(null);
      if (format != null || directory.output() == null) {
        List<String> folders =
            tree.chosen().stream().map(listed -> listed.place().relative()).toList();
        return new Listing(
            new ListingNotes(tree.warnings(), Map.of()),
            spans.stream()
                .map(span -> RecordCodec.encode(new Share(span.of(folders), format)))
                .toList());
      }
    }
    return Listing.whole(
        new FileGrouping(directory, DirectoryScan.lookInto(directory, tree), null).emit(files));
  }

  public ListingNotes listShare(Bytes encoded) throws IOException {
    Share share = RecordCodec.decode(Share.class, encoded);
    return new FileGrouping(directory, DirectoryScan.of(directory, share.folders), share.format)
        .emit(files);
  }

  /** Kafka's newest offsets, and the columns of a sort, are looked for in all folders at once. */
  private boolean foldersAreIndependent(DirectoryScan.Tree tree) {
    return !directory.settings().ordering().isGiven()
        && names(tree).allMatch(name -> FileNames.kafkaOffset(name).isEmpty());
  }

  /** Empty if only the files' content can tell. */
  private Optional<DataFormat> formatOfCopy(DirectoryScan.Tree tree) {
    return tree.copy()
        .format(directory.settings().outputFormat())
        .or(
            () ->
                names(tree)
                    .filter(FileNames::claimsToBeData)
                    .map(
                        name ->
                            FileFinding.claimed(name) == DataFormat.ORC
                                ? DataFormat.ORC
                                : DataFormat.PARQUET)
                    .reduce((one, other) -> one == other ? one : DataFormat.PARQUET));
  }

  private static Stream<String> names(DirectoryScan.Tree tree) {
    return tree.chosen().stream()
        .flatMap(listed -> listed.visibleFiles().stream())
        .map(FileStamp::name);
  }

  private static long weigh(ListedFolder listed) {
    return listed.visibleFiles().stream()
        .mapToLong(
            file ->
                COST_OF_A_LOOK
                    + (FileFinding.claimed(file.name()) == DataFormat.AVRO
                        ? file.bytes() / COUNTED_BYTES
                        : 0))
        .sum();
  }
}

package dev.screed.engine;

import static java.util.Objects.requireNonNull;

import dev.screed.model.FilePart;
import dev.screed.model.GroupVerdict;
import dev.screed.model.NewFile;
import dev.screed.model.Piece;
import dev.screed.model.RewriteResult;
import dev.screed.report.Report;
import dev.screed.spi.PieceChecksums;
import dev.screed.table.RewritePath;
import dev.screed.table.TableRef;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A piece after its writer: rewritten, or failed, or neither if it was only planned.
 *
 * @param checksums of a verified piece of a divided sort, which only add up over all its pieces
 * @param notes the journal's entries that name its files
 * @param journaled whether other attempts can find it, and so may commit it
 */
public record PieceResult(
    Piece piece,
    @Nullable RewriteResult rewritten,
    @Nullable String error,
    @Nullable WriterEffort effort,
    @Nullable PieceChecksums checksums,
    List<String> notes,
    boolean journaled) {
  public PieceResult(
      Piece piece,
      @Nullable RewriteResult rewritten,
      @Nullable String error,
      @Nullable WriterEffort effort) {
    this(piece, rewritten, error, effort, null, List.of(), false);
  }

  static PieceResult deferred(Piece piece, @Nullable WriterEffort effort) {
    return new PieceResult(piece, null, null, effort);
  }

  boolean isDeferred() {
    return rewritten == null && error == null;
  }

  /** The part of a rewritten piece that replaces the wanted files, if it has any. */
  Optional<PieceResult> only(Predicate<String> wanted) {
    RewriteResult whole = requireNonNull(rewritten);
    List<FilePart> parts = piece.parts();
    List<RewritePath> paths =
        IntStream.range(0, parts.size())
            .filter(i -> wanted.test(parts.get(i).file().location()))
            .mapToObj(whole.paths()::get)
            .toList();
    RewriteResult part = whole.only(wanted).withPaths(paths, whole.declined());
    return paths.isEmpty()
        ? Optional.empty()
        : Optional.of(new PieceResult(piece.only(wanted), part, null, effort));
  }

  Report.GroupRow toRow(TableRef table, GroupVerdict verdict, RunContext.Wording wording) {
    List<NewFile> outputs = rewritten == null ? List.of() : rewritten.files();
    return new Report.GroupRow(
        table.name(),
        piece.group().partition(),
        piece.group().bucket(),
        piece.shard(),
        piece.files().size(),
        piece.bytes(),
        outputs.size(),
        outputs.stream().mapToLong(NewFile::bytes).sum(),
        piece.reason(),
        mainPath(),
        rewritten == null ? List.of() : rewritten.declined().stream().map(wording::of).toList(),
        verdict.outcome(),
        wording.ofNullable(verdict.error()));
  }

  /** The path that most of the piece's bytes took, or are expected to take. */
  private RewritePath mainPath() {
    if (rewritten == null && piece.group().traits().sortsRows()) {
      return RewritePath.SORT;
    }
    List<FilePart> parts = piece.parts();
    Map<RewritePath, Long> bytes = new EnumMap<>(RewritePath.class);
    for (int i = 0; i < parts.size(); i++) {
      RewritePath path = rewritten == null ? parts.get(i).file().path() : rewritten.paths().get(i);
      bytes.merge(path, parts.get(i).bytes(), Long::sum);
    }
    return Collections.max(bytes.entrySet(), Map.Entry.comparingByValue()).getKey();
  }
}

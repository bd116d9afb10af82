package dev.screed.plan;

import dev.screed.model.FastPath;
import dev.screed.model.FilePart;
import dev.screed.model.LiveDelete;
import dev.screed.model.LiveFile;
import dev.screed.model.Piece;
import dev.screed.model.Task;
import dev.screed.table.RewritePath;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ObjDoubleConsumer;

/** Estimates a task's time. docs/contributing/planning.md says how the constants are fitted. */
public final class CostModel {
  /** What takes time, and how many microseconds each unit of it takes. */
  public enum Term {
    TASK(1200),
    FAST_FILE(78),
    ROWS_FILE(520),
    SPLICE_BYTE(0.00062),
    SPLICE_ROW(0.055),
    /** A byte of a file's last pages, or its only ones, where they are too small to be copied. */
    TINY_SPLICE_BYTE(0.022),
    /** A byte of an output's first pages, which are tried with a dictionary. */
    HEAD_BYTE(0.011),
    TRANSCODE_BYTE(0.013),
    TRANSCODE_ROW(0.26),
    RECODE_BYTE(0.018),
    RECODE_ROW(0.041),
    ROWS_BYTE(0.026),
    ROWS_ROW(1.0),
    DELETE_FILE(150),
    DELETE_ROW(0.2),
    /** A file whose keys are read to be looked up among equality deletes, and each of its rows. */
    KEYED_FILE(120),
    KEYED_ROW(0.11),
    /** What it adds to pack a row, find its place, and unpack it. It is not fitted. */
    SORT_ROW(0.9),
    /** What it adds to find a row's place among sorted runs, and to gather it. It is not fitted. */
    MERGE_ROW(0.15);

    private final double micros;

    Term(double micros) {
      this.micros = micros;
    }
  }

  private static final List<Term> TERMS = List.of(Term.values());

  /** The rows of a Parquet page, by default. */
  private static final int PAGE_ROWS = 20_000;

  private static final double SORT_BYTE_MICROS = 0.004;

  /** The part of a sort's time that goes to reading, which each of its writers does in full. */
  private static final double SORT_READING = 0.3;

  private CostModel() {}

  /** What each of so many writers takes of a sort that would take one writer this long. */
  static long microsOfEach(long sortMicros, int writers) {
    return Math.round((double) sortMicros * (SORT_READING + (1 - SORT_READING) / writers));
  }

  /** A sort decodes every page that a plain rewrite would copy, and then has its own work. */
  public static long microsToSort(Task task) {
    double micros = (double) micros(task);
    for (FilePart part : task.parts()) {
      LiveFile file = part.file();
      double perByte = SORT_BYTE_MICROS;
      if (file.path() == RewritePath.SPLICE) {
        perByte += Term.RECODE_BYTE.micros - Term.SPLICE_BYTE.micros;
        double ifAllTiny = Term.TINY_SPLICE_BYTE.micros * (double) part.bytes();
        micros -= ifAllTiny * (double) tinyRowsOf(file) / (double) Math.max(1, file.rows());
      }
      double liveRows = (double) part.shareOf(file.rows() - file.deletedRows());
      micros += perByte * (double) part.bytes() + Term.SORT_ROW.micros * liveRows;
    }
    return Math.round(micros);
  }

  /** Of its share of the keys, where it has only some. */
  public static long micros(Piece piece) {
    return piece.group().traits().sortsRows()
        ? microsOfEach(
            piece.tasks().stream().mapToLong(CostModel::microsToSort).sum(), piece.keys().of())
        : piece.keys().partOf(piece.tasks().stream().mapToLong(CostModel::micros).sum());
  }

  static long micros(Task task) {
    double[] units = units(task);
    double micros = 0;
    for (int i = 0; i < units.length; i++) {
      micros += units[i] * TERMS.get(i).micros;
    }
    return Math.round(micros);
  }

  /** How many units of each term a task has, in the terms' order. */
  @SuppressWarnings("EnumOrdinal") // It indexes an array that is never stored.
  public static double[] units(Task task) {
    double[] units = new double[TERMS.size()];
    ObjDoubleConsumer<Term> add = (term, count) -> units[term.ordinal()] += count;
    Set<LiveDelete> deletes = new HashSet<>();
    add.accept(Term.TASK, 1);
    double headRows = PAGE_ROWS;
    for (FilePart part : task.parts()) {
      LiveFile file = part.file();
      if (file.path() == RewritePath.PROMOTE) {
        add.accept(Term.FAST_FILE, 1);
        continue;
      }
      double rows = (double) part.shareOf(file.rows());
      if (file.path() == RewritePath.POSITIONS) {
        add.accept(Term.ROWS_FILE, 1);
        add.accept(Term.KEYED_ROW, rows);
        deletes.addAll(file.deletes());
        continue;
      }
      boolean merged = file.path() == RewritePath.DEDUPLICATE || file.path() == RewritePath.FOLD;
      add.accept(Term.MERGE_ROW, merged ? rows : 0);
      Terms terms = termsOf(file, file.path());
      double bytesPerRow = part.bytes() / Math.max(1, rows);
      double tinyRows = (double) part.shareOf(tinyRowsOf(file));
      add.accept(Term.TINY_SPLICE_BYTE, bytesPerRow * tinyRows);
      add.accept(Term.HEAD_BYTE, bytesPerRow * Math.min(rows, headRows));
      // A page that is copied ends the trial, however short it is.
      headRows =
          file.path() == RewritePath.SPLICE && tinyRows < rows ? 0 : Math.max(0, headRows - rows);
      add.accept(terms.file, 1);
      add.accept(terms.bytes, (double) part.bytes());
      add.accept(terms.rows, rows);
      if (file.hasDeletes() && file.deletes().stream().anyMatch(LiveDelete::byKey)) {
        add.accept(Term.KEYED_FILE, 1);
        add.accept(Term.KEYED_ROW, rows);
      }
      deletes.addAll(file.deletes());
    }
    for (LiveDelete delete : deletes) {
      add.accept(Term.DELETE_FILE, 1);
      add.accept(Term.DELETE_ROW, (double) delete.rows());
    }
    return units;
  }

  private static long tinyRowsOf(LiveFile file) {
    long lastPage = file.rows() % PAGE_ROWS;
    return file.path() == RewritePath.SPLICE && lastPage < PAGE_ROWS / 4 ? lastPage : 0;
  }

  private record Terms(Term file, Term bytes, Term rows) {}

  private static Terms termsOf(LiveFile file, RewritePath path) {
    return switch (path) {
      case DEDUPLICATE, FOLD, PROMOTE, POSITIONS ->
          termsOf(file, FastPath.toParquet(file.format(), true));
      case SPLICE -> new Terms(Term.FAST_FILE, Term.SPLICE_BYTE, Term.SPLICE_ROW);
      case CONVERT -> new Terms(Term.FAST_FILE, Term.ROWS_BYTE, Term.TRANSCODE_ROW);
      case TRANSCODE -> new Terms(Term.FAST_FILE, Term.TRANSCODE_BYTE, Term.TRANSCODE_ROW);
      case RECODE -> new Terms(Term.FAST_FILE, Term.RECODE_BYTE, Term.RECODE_ROW);
      case ROWS, SORT, MERGE -> new Terms(Term.ROWS_FILE, Term.ROWS_BYTE, Term.ROWS_ROW);
    };
  }
}

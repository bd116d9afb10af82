package dev.screed.engine;

import static java.util.Objects.requireNonNull;

import dev.screed.config.Settings;
import dev.screed.config.TablePattern;
import dev.screed.spi.DatabaseMembers;
import dev.screed.spi.PinnedTable;
import dev.screed.spi.TableKind;
import dev.screed.spi.TableSession;
import dev.screed.table.Refusal;
import dev.screed.table.TableRef;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The table kinds on the class path. */
public final class TableKinds {
  private static final List<TableKind> ALL =
      ServiceLoader.load(TableKind.class, TableKind.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .sorted(Comparator.comparing(TableKind::isLastResort))
          .toList();

  private TableKinds() {}

  /** Detects the table's kind and pins it. */
  public static PinnedTable pin(int index, TableRef ref, Settings settings) throws IOException {
    TableKind kind = kindOf(ref);
    if (settings.output() != null && !kind.writesCopies()) {
      throw new Refusal(
          "%s is a table, which is compacted where it is, and withOutput() is for plain directories. Leave it out."
              .formatted(ref.name()));
    }
    return new PinnedTable(index, ref, kind.name(), kind.pin(ref, settings));
  }

  /** What a pattern such as {@code db.*} matches. */
  public static DatabaseMembers members(TableRef ref) throws IOException {
    TablePattern pattern = new TablePattern(ref.name());
    TableKind kind = kindOf(ref);
    DatabaseMembers all = kind.members(requireNonNull(ref.catalog()), pattern);
    UnaryOperator<List<String>> matching =
        names -> names.stream().filter(pattern::matches).toList();
    DatabaseMembers members =
        new DatabaseMembers(
            matching.apply(all.tables()),
            matching.apply(all.views()),
            matching.apply(all.others()),
            matching.apply(all.misread()),
            all.unlisted());
    if (members.tables().isEmpty() && members.misread().isEmpty()) {
      String why =
          members.views().isEmpty() && members.others().isEmpty()
              ? "Check the pattern, which must match full names such as db.events."
              : "It matches only views, and tables of other formats.";
      throw new Refusal(
          "%s matches no %s table in the catalog of %s. %s"
              .formatted(pattern, kind.name(), ref.catalog(), why));
    }
    return members;
  }

  private static TableKind kindOf(TableRef ref) throws IOException {
    for (TableKind kind : ALL) {
      if (kind.recognizes(ref)) {
        return kind;
      }
    }
    String kinds = ALL.stream().map(TableKind::name).collect(Collectors.joining(", "));
    throw new Refusal(
        ref.catalog() == null
            ? "%s is not a table of a kind that Screed compacts (%s). Give the table's root folder."
                .formatted(ref.name(), kinds)
            : "The catalog file %s names a format that Screed does not know. Write format=iceberg or format=paimon."
                .formatted(ref.catalog()));
  }

  public static TableSession connect(PinnedTable table, Settings settings) throws IOException {
    TableKind kind =
        ALL.stream().filter(one -> one.name().equals(table.kind())).findFirst().orElseThrow();
    return kind.connect(table, table.pin().wishes().applyTo(settings));
  }
}

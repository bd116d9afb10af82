package dev.screed.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.transforms.Compact;
import java.util.List;
import org.junit.jupiter.api.Test;

class OrderingTest {
  @Test
  void entriesTakeADirectionAndAPlaceForNullsInAnyCaseAndSpacing() {
    assertThat(
            Ordering.sortBy(
                    List.of(
                        "a",
                        " b  DESC ",
                        "c.d asc nulls last",
                        "unit price desc NULLS FIRST",
                        "`x desc`",
                        "`none`",
                        "desc"))
                .columns())
        .containsExactly(
            new Ordering.Column("a", false, true),
            new Ordering.Column("b", true, false),
            new Ordering.Column("c.d", false, false),
            new Ordering.Column("unit price", true, true),
            new Ordering.Column("x desc", false, true),
            new Ordering.Column("none", false, true),
            new Ordering.Column("desc", false, true));
    assertThat(Ordering.sortBy(List.of(" None")).kind()).isEqualTo(Ordering.Kind.NONE);
  }

  @Test
  void whatCannotBeMeantIsRefusedByItsFlag() {
    assertThatThrownBy(() -> Ordering.sortBy(List.of()))
        .hasMessageContaining("--sortBy lacks a column");
    assertThatThrownBy(() -> Ordering.zOrderBy(List.of("a", " ")))
        .hasMessageContaining("--zOrderBy lacks a column");
    assertThatThrownBy(() -> Ordering.sortBy(List.of("a", "none")))
        .hasMessageContaining("either none or columns");
    assertThatThrownBy(() -> Ordering.sortBy(List.of("a", "a desc")))
        .hasMessageContaining("names a twice");
    assertThatThrownBy(() -> Ordering.zOrderBy(List.of("a desc", "b")))
        .hasMessageContaining("no direction");
    assertThatThrownBy(
            () ->
                Compact.tables(TableRef.path("t"))
                    .withSortBy(List.of("a"))
                    .withZOrderBy(List.of("a", "b")))
        .hasMessageContaining("exclude each other");
  }
}

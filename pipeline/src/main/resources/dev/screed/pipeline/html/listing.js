// A table that sorts and filters all its rows, and draws one page of them.

const PAGE = 50;

const button = (text, onclick) => Object.assign(el("button", text), { onclick });

/** Orders text as people do, hh=9 before hh=10. Collation is slow, so each distinct text is ranked once. */
function sortKey(rows, { kind, value }) {
  if (kind === "number") return (row) => value(row) ?? -1;
  const texts = [...new Set(rows.map((row) => value(row) ?? ""))].sort(new Intl.Collator("en", { numeric: true }).compare);
  const ranks = new Map(texts.map((text, rank) => [text, rank]));
  return (row) => ranks.get(value(row) ?? "");
}

/**
 * A column has a title, a kind, a `value` to sort by and a `cell` to show, and may start `ascending`.
 * `texts` gives what the filter searches in a row, and `below` the cells that get a line of their own under it.
 */
function listing({ id, title, rows: given, columns, sortedBy, texts, below }) {
  const rows = [...given];
  const several = rows.length > 1;
  const headings = columns.map((each, index) =>
    styled(el("th." + each.kind, several ? button(each.title, () => sortBy(index)) : each.title), {}, each.hint));
  const filter = Object.assign(el("input"), { type: "search", placeholder: "Filter", ariaLabel: "Filter the rows", oninput: select });
  const [body, position] = [el("tbody"), el("span.soft")];
  const [previous, next] = [button("Previous", () => draw(first - PAGE)), button("Next", () => draw(first + PAGE))];
  let [selected, first] = [rows, 0];

  function sortBy(index) {
    const was = headings[index].ariaSort;
    const descending = was ? was === "ascending" : columns[index].kind === "number" && !columns[index].ascending;
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    if (several) headings[index].ariaSort = descending ? "descending" : "ascending";
    const key = sortKey(rows, columns[index]);
    rows.sort((one, other) => (descending ? key(other) - key(one) : key(one) - key(other)));
    select();
  }

  function select() {
    const wanted = filter.value.trim().toLowerCase();
    selected = wanted ? rows.filter((row) => texts(row).some((text) => text?.toLowerCase().includes(wanted))) : rows;
    draw(0);
  }

  function draw(from) {
    first = from;
    const page = selected.slice(first, first + PAGE);
    const under = (row) => below(row).filter(Boolean).map((cell) => el("tr", Object.assign(cell, { colSpan: columns.length })));
    body.replaceChildren(...page.flatMap((row) => [el("tr", columns.map((each) => each.cell(row))), ...under(row)]));
    position.textContent = page.length
      ? `${number(first + 1)} to ${number(first + page.length)} of ${number(selected.length)}`
      : "Nothing matches";
    previous.disabled = first === 0;
    next.disabled = first + PAGE >= selected.length;
  }

  sortBy(sortedBy);
  return section(id, title, several && filter,
    el(".scroll", el("table", el("thead", el("tr", headings)), body)),
    several && el(".line", position, rows.length > PAGE && el("nav", previous, next)));
}

// The page, from top to bottom.

function heading(report) {
  const name = report.tables.length === 1 ? report.tables[0].table : report.tables.length ? count(report.tables.length, "table") : "Screed";
  const utc = new Date(report.startedAt).toISOString().slice(0, 19).replace("T", " ") + " UTC";
  const took = report.finishedAt && "took " + time(Date.parse(report.finishedAt) - Date.parse(report.startedAt));
  const facts = ["Screed " + report.screedVersion, report.tables.length === 1 && report.tables[0].kind, utc, took, report.runId && "run " + report.runId];
  document.title = `${name}: ${words(report.status)}`;
  return el("header",
    el(".line", el("h1", name), el("span.status." + report.status, words(report.status))),
    el("p", report.verdict),
    el("p.soft", facts.filter(Boolean).join(" · ")));
}

function figures(report) {
  const shown = moments(report);
  if (!total(shown[0], "files")) return null;
  const figure = (title, value, remark) => el(".figure", el("span.soft", title), el("b", value), el("span.soft", remark));
  const change = (title, measure, show) => {
    const [before, after] = shown.map(measure);
    return figure(title, shown.map(measure).map(show).join(" → "), after !== undefined && difference(before, after));
  };
  const { planned, linear } = shardLoads(report);
  return el(".figures",
    change("Files", (moment) => total(moment, "files"), number),
    change("Bytes", (moment) => total(moment, "bytes"), size),
    change("Average file", (moment) => total(moment, "bytes") / Math.max(1, total(moment, "files")), size),
    sum(planned) && figure("Busiest shard, as planned", most(planned).toFixed(2) + "× the mean",
      report.distribution !== "linear" && `linear would give ${most(linear).toFixed(2)}×`));
}

function difference(before, after) {
  if (before > 0 && after >= 2 * before) return `${(after / before).toFixed(1)} times as large`;
  const percentage = before ? Math.trunc((100 * (after - before)) / before) : 0;
  return percentage ? `${percentage < 0 ? "down" : "up"} ${Math.abs(percentage)}%` : "about the same";
}

function problems(report) {
  const items = (kind, texts) => texts.map((text) => el("li", el("b." + kind, kind + ": "), text));
  const all = [...items("error", report.errors), ...items("warning", report.warnings)];
  return all.length && section("problems", "Problems", null, el("ul", all));
}

function tables(report) {
  const notes = (index) => el("ul", report.tables[index].notes.map((note) => el("li", el("span.soft", note.heading + " "), note.text)));
  if (report.tables.length < 2) {
    return report.tables[0]?.notes.length && section("tables", "Notes", null, notes(0));
  }
  const change = (table, field, show) => el("td.number", table.kind && report.mode !== "none" && `${show(table.before[field])} → ${show(table.after[field])}`);
  return section("tables", "Tables", null,
    el(".scroll", el("table",
      el("thead", el("tr", el("th", "Table"), el("th", "Kind"), el("th", "Status"), el("th.number", "Files"), el("th.number", "Bytes"), el("th", "Notes"))),
      el("tbody", report.tables.map((table, index) =>
        el("tr", el("td.name", table.table), el("td", table.kind), el("td." + table.status, words(table.status)),
          change(table, "files", number), change(table, "bytes", size), el("td.name", notes(index))))))));
}

function page(report) {
  const files = [sizeChart(report), formatChart(report)].filter(Boolean);
  return [
    heading(report),
    problems(report),
    figures(report),
    loadChart(report),
    files.length && el(".halves", files),
    timelineChart(report),
    tables(report),
    groupTable(report),
  ].filter(Boolean);
}

const packed = JSON.parse(document.getElementById("report").textContent);
document.querySelector("main").replaceChildren(...page({ ...packed, groups: unpack(packed.groups) }));

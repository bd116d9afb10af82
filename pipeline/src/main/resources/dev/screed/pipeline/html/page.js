// The page, from top to bottom.

function heading(report) {
  const name = report.tables.length === 1 ? report.tables[0].table : report.tables.length ? count(report.tables.length, "table") : "Screed";
  const utc = new Date(report.startedAt).toISOString().slice(0, 19).replace("T", " ") + " UTC";
  const took = report.finishedAt && "took " + time(Date.parse(report.finishedAt) - Date.parse(report.startedAt));
  const facts = ["Screed " + report.screedVersion, report.tables.length === 1 && report.tables[0].kind, utc, took, report.runId && "run " + report.runId];
  const status = report.health && !["failed", "refused"].includes(report.status) ? "health" : report.statusWords;
  document.title = `${name}: ${status}`;
  return el("header",
    el(".line", el("h1", report.health && "Health of ", name), el("span.status." + report.status, status)),
    (report.tables.length > 1 || report.skippedTables.length) && el("p.tally", report.tally),
    el("p", report.verdict),
    el("p.soft", facts.filter(Boolean).join(" · ")));
}

function figures(report) {
  const shown = moments(report);
  if (!total(shown[0], "files")) return null;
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

function page(report) {
  const several = report.tables.length > 1;
  const files = [sizeChart(report), formatChart(report)].filter(Boolean);
  const charts = files.length && el(".halves", files);
  if (report.health) {
    return [heading(report), healthFigures(report), healthTable(report), problems(report), charts].filter(Boolean);
  }
  return [
    heading(report),
    problems(report),
    figures(report),
    healthTable(report),
    loadChart(report),
    charts,
    timelineChart(report),
    !several && report.tables[0]?.notes.length && section("tables", "Notes", null, notesOf(report.tables[0])),
    groupTable(report),
  ].filter(Boolean);
}

const packed = JSON.parse(document.getElementById("report").textContent);
document.body.classList.toggle("wide", packed.tables.length > 1);
document.querySelector("main").replaceChildren(...page({ ...packed, groups: unpack(packed.groups) }));

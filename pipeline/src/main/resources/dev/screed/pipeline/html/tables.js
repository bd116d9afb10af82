// The tables and their health: as they are, or before and after the run.

const share = (part) => (part && part < 0.01 ? "<1%" : Math.round(100 * part) + "%");

const roughTime = (millis) =>
  millis < 60e3 ? time(millis) : millis < 6000e3 ? `${Math.round(millis / 60e3)} min` : `${(millis / 3600e3).toFixed(1)} h`;

const MEASURES = [
  { title: "Data files", of: (files) => files.files, show: number, bar: true },
  { title: "Total size", of: (files) => files.bytes, show: size },
  { title: "Mean size", of: (files) => files.bytes / Math.max(1, files.files), show: size },
  { title: "Avro files", of: (files) => files.avroFiles, show: number },
  { title: "Delete files", of: (_, health) => health?.deleteFiles, show: number },
  { title: "Rows deleted", of: (_, health) => health && Math.min(1, health.deletedRows / Math.max(1, health.rows)), show: share, bar: true },
  { title: "Sorted runs", of: (_, health) => health?.sortedRuns, show: number, hint: "The most that one bucket has" },
  { title: "Manifests", of: (_, health) => health?.manifests, show: number },
  { title: "Snapshots", of: (_, health) => health?.snapshots, show: number },
  { title: "Expiry frees", of: (_, health) => health?.expirableBytes, show: size, bar: true },
  { title: "A run reads", of: (_, health) => health?.workBytes, show: size, bar: true },
  { title: "A run takes", of: (_, health) => health && health.workMicros / 1000, show: roughTime, hint: "The estimated time of one writer" },
];

function measureColumn(report, { title, of, show, bar, hint }) {
  const before = (table) => (table.healthBefore ? of(table.before, table.healthBefore) : null);
  const after = (table) => (table.healthBefore && !report.health ? of(table.after, table.healthAfter) : null);
  const top = most(report.tables.flatMap((table) => [before(table) ?? 0, after(table) ?? 0]));
  const cell = (table) => {
    const [was, now] = [before(table), after(table) ?? before(table)];
    if (now === null) return el("td.number");
    if (was !== null && show(was) !== show(now)) return el("td.number.changed", el("span.soft", show(was) + " → "), el("span", now ? show(now) : "0"));
    // By the square root, or one huge table would leave all the other bars empty.
    const gauge = bar && report.health && report.tables.length > 1 && now > 0 && styled(el(".gauge"), { width: percent(Math.sqrt(now / top)) });
    return now ? el("td.number", show(now), gauge) : el("td.number.soft", "–");
  };
  return top > 0 && { title, hint, kind: "number", value: (table) => after(table) ?? before(table), cell };
}

const notesOf = (table) => el("ul", table.notes.map((note) => el("li", el("span.soft", note.heading + " "), note.text)));

function healthTable(report) {
  const measures = MEASURES.map((measure) => measureColumn(report, measure)).filter(Boolean);
  const several = report.tables.length > 1;
  if (!several && !measures.length) return null;
  const rows = report.tables.map((table, index) => ({ ...table, rank: index + 1 }));
  const standing = (table) => (table.standing === "planned" ? "has work" : table.standing);
  const name = (table) => (table.notes.length && !report.health ? el("details", el("summary", table.table), notesOf(table)) : table.table);
  const urgency = ["failed", "refused", "conflicted", "deferred", "compacted", "maintained", "planned", "healthy"];
  const identity = [
    report.health && { title: "#", kind: "number", ascending: true, value: (table) => table.rank, cell: (table) => el("td.number.soft", number(table.rank)) },
    { title: "Table", kind: "name", value: (table) => table.table, cell: (table) => styled(el("td.name", name(table)), {}, table.kind) },
    { title: "Status", kind: "label", value: (table) => String(urgency.indexOf(table.standing)), cell: (table) => el("td." + table.standing, standing(table)) },
  ].filter(Boolean);
  const remark = report.health ? "worst first" : report.dryRun ? "now → after, estimated" : "before → after";
  return listing({
    id: "health",
    title: [several ? "Tables " : "Health ", (several || !report.health) && el("span.soft", remark)],
    rows,
    columns: several ? [...identity, ...measures] : measures,
    sortedBy: several && !report.health ? 1 : 0,
    texts: (table) => [table.table, table.kind, standing(table), table.error],
    below: (table) => [several && table.error && el("td.cause", table.error)],
  });
}

/** What a health report adds up to. */
function healthFigures(report) {
  const read = report.tables.filter((table) => table.healthBefore);
  if (!read.length) return null;
  const all = (measure) => sum(read.map(measure));
  const [files, bytes] = [all((table) => table.before.files), all((table) => table.before.bytes)];
  const having = (field) => count(read.filter((table) => table.healthBefore[field]).length, "table");
  const health = (field) => all((table) => table.healthBefore[field] ?? 0);
  return el(".figures",
    figure("Data files", number(files), `${size(bytes)}, ${size(bytes / Math.max(1, files))} on average`),
    figure("A run would rewrite", count(health("workFiles"), "file"), `${size(health("workBytes"))} in ${having("workFiles")}`),
    figure("That would take", time(health("workMicros") / 1000), "for one writer, by estimate"),
    figure("An expiry would free", size(health("expirableBytes")), "in " + having("expirableBytes")));
}

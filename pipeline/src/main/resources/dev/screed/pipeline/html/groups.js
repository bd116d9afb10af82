// The table of groups.

/** Undoes the report's packing: a list of distinct values for each field, and an index for each row. */
function unpack(columns) {
  const fields = Object.entries(columns);
  return (fields[0]?.[1].indexes ?? []).map((_, row) => {
    const group = {};
    for (const [field, { values, indexes }] of fields) group[field] = values[indexes[row]];
    return group;
  });
}

function groupColumns(report) {
  const any = (field) => report.groups.some((group) => group[field] !== null && group[field] !== "");
  const wrote = report.groups.some((group) => group.outputFiles);
  const name = (field, title) => any(field) && { field, title, kind: "name", show: String };
  const label = (field, title) => ({ field, title, kind: "label", show: words });
  const figure = (field, title, show) => any(field) && { field, title, kind: "number", show };
  return [
    report.tables.length > 1 && name("table", "Table"),
    name("partition", "Partition"),
    figure("bucket", "Bucket", String),
    figure("shard", "Shard", String),
    figure("inputFiles", "Files in", number),
    figure("inputBytes", "Bytes in", size),
    wrote && figure("outputFiles", "Files out", number),
    wrote && figure("outputBytes", "Bytes out", size),
    label("reason", "Reason"),
    label("rewritePath", "Path"),
    label("outcome", "Outcome"),
  ].filter(Boolean);
}

function groupTable(report) {
  if (!report.groups.length) return null;
  const columns = groupColumns(report);
  const searched = columns.filter((each) => each.kind !== "number");
  const cell = ({ field, kind, show }) => (group) =>
    el("td." + (field === "outcome" ? group.outcome : kind), group[field] !== null && show(group[field]));
  return listing({
    id: "groups",
    title: ["Groups ", el("span.soft", "a group that was divided has several rows")],
    rows: report.groups,
    columns: columns.map((each) => ({ ...each, value: (group) => group[each.field], cell: cell(each) })),
    sortedBy: columns.findIndex((each) => each.field === "inputBytes"),
    texts: (group) => [...searched.map(({ field, show }) => show(group[field] ?? "")), group.error],
    below: (group) => [group.error && el("td.cause", group.error)],
  });
}

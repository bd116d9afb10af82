// The charts. Each takes the report, and gives a section or, with nothing to show, null.

const MOST_LABELS = 16;

/** Each load as a multiple of the mean, so that estimates and measured times can share a scale. */
function overMean(loads) {
  const mean = sum(loads) / loads.length;
  return loads.map((load) => (mean ? load / mean : 0));
}

/** The loads of the shards: as planned, as measured, and as `linear` would have planned them. */
function shardLoads(report) {
  const forecast = (name) => overMean(report.forecasts.find((each) => each.distribution === name)?.shardMicros ?? []);
  const actual = report.shards.map((shard) => shard.busyMillis ?? 0);
  return { planned: forecast(report.distribution), actual: sum(actual) ? overMean(actual) : [], linear: forecast("linear") };
}

function column(colour, share, tooltip, label) {
  return styled(el(".column." + colour, label && el("span", label)), { height: share ? `max(2px, ${percent(share)})` : 0 }, tooltip);
}

function loadChart(report) {
  const { planned, actual, linear } = shardLoads(report);
  if (!sum(planned)) return null;
  const top = most([planned, actual, linear].flat());
  const step = Math.ceil(planned.length / MOST_LABELS);
  const panel = (title, remark, series) =>
    el("",
      el("h3", title, " ", el("span.soft", remark)),
      el(planned.length > 64 ? ".plot.crowded" : ".plot",
        planned.map((_, shard) =>
          el(".slot", series.map(([colour, name, loads]) =>
            column(colour, loads[shard] / top, `Shard ${shard}, ${name}: ${loads[shard].toFixed(2)} times the mean`)))),
        styled(el(".mean"), { bottom: percent(1 / top) })),
      el(".ticks", planned.map((_, shard) => el("span", shard % step === 0 && String(shard)))));
  const busiest = (loads) => most(loads).toFixed(2) + "×";
  const own = [["pale", "planned", planned], ["accent", "actual", actual]].filter(([, , loads]) => loads.length);
  const baseline = report.distribution === "linear" ? [] : [["baseline", "estimated for linear", linear]];
  return section("load", "Load of each shard",
    legend([...own, ...baseline]),
    el(".halves",
      panel(report.distribution, "busiest: " + own.map(([, name, loads]) => `${busiest(loads)} ${name}`).join(", "), own),
      baseline.length && panel("linear", `busiest would have been ${busiest(linear)}`, baseline)),
    el("p.soft", "The dashed line is the mean. A run lasts as long as its busiest shard."));
}

function timelineChart(report) {
  const worked = report.shards.filter((shard) => shard.startMillis !== null);
  if (!worked.length) return null;
  // Workers' clocks may differ from the launcher's, so the axis covers both.
  const firstStart = worked.reduce((first, shard) => Math.min(first, shard.startMillis), Infinity);
  const lastEnd = most(worked.map((shard) => shard.endMillis));
  const start = Math.min(firstStart, Date.parse(report.startedAt));
  const end = Math.max(lastEnd, Date.parse(report.finishedAt));
  const lane = (label, height, bar) => [el("span", label), styled(el(".lane", bar), { height: height + "px" })];
  const bar = (colour, from, to, tooltip) =>
    styled(el("." + colour), { left: percent((from - start) / (end - start)), width: percent((to - from) / (end - start)) }, `${tooltip}: ${time(to - from)}`);
  const height = Math.max(1, Math.min(18, Math.floor(320 / report.shards.length)));
  const step = Math.ceil(16 / height);
  return section("timeline", "Timeline", null,
    el(".lanes",
      lane("start and plan", 18, bar("baseline", start, firstStart, "Starting the runner, and planning")),
      report.shards.map((shard) =>
        lane(shard.shard % step === Math.floor(step / 2) && "shard " + shard.shard, height,
          shard.startMillis !== null &&
            bar("accent", shard.startMillis, shard.endMillis, `Shard ${shard.shard}, ${size(shard.inputBytes)} on ${shard.worker}`))),
      lane("commit", 18, bar("baseline", lastEnd, end, "Committing")),
      el("span"),
      el(".axis", [0, 1, 2, 3, 4].map((quarter) => el("span", quarter ? time(((end - start) * quarter) / 4) : "0")))));
}

/** The tables' files before the run and, where it is known to differ, after it. */
function moments(report) {
  const of = (title, colour, key) => ({ title, colour, files: report.tables.map((table) => table[key]) });
  const changed = !report.health && report.tables.some((table) => JSON.stringify(table.before) !== JSON.stringify(table.after));
  const after = of(report.status === "planned" ? "After, estimated" : "After", "accent", "after");
  return changed ? [of("Before", "baseline", "before"), after] : [of("Now", "baseline", "before")];
}

const total = (moment, field) => sum(moment.files.map((files) => files[field]));

function sizeChart(report) {
  const inClass = (moment, power) => sum(moment.files.map((files) => files.filesBySize[power] ?? 0));
  const shown = moments(report);
  const targets = [...new Set(report.tables.map((table) => table.targetFileSize).filter(Boolean))];
  const target = targets.length === 1 ? Math.floor(Math.log2(targets[0])) : null;
  const used = [...Array(63).keys()].filter((power) => shown.some((moment) => inClass(moment, power)));
  if (!used.length) return null;
  const first = Math.max(0, used[0] - 1);
  const powers = Array.from({ length: used.at(-1) + 2 - first }, (_, index) => first + index);
  const step = Math.ceil(powers.length / 8);
  const histogram = (moment) => {
    const counts = powers.map((power) => inClass(moment, power));
    return el("",
      el("h3", moment.title, " ", el("span.soft", count(total(moment, "files"), "file"))),
      el(".plot.low", counts.map((files, index) =>
        el(".slot", column(moment.colour, files / most(counts),
          `${count(files, "file")} from ${size(2 ** powers[index])} to ${size(2 ** (powers[index] + 1))}`,
          files && briefNumber(files))))),
      el(".ticks", powers.map((power) =>
        el(power === target ? "span.target" : "span", (power - (target ?? 0)) % step === 0 && size(2 ** power)))));
  };
  return section("sizes", "File sizes",
    el("span.soft", "from each size up to its double", target !== null && `; the target is ${size(targets[0])}`),
    shown.map(histogram));
}

function stack(title, parts, noun) {
  const present = parts.filter((part) => part.value > 0);
  return present.length && el("",
    el("h3", title),
    el(".stack", present.map((part) => styled(el("." + part.colour), { flex: part.value + " 1 0" }, part.name))),
    legend(present.map((part) => [part.colour, `${part.name}: ${count(part.value, noun)}`])));
}

function formatChart(report) {
  const formats = Object.entries({ avro: "Avro", parquet: "Parquet", orc: "ORC" });
  const paths = Object.entries(
    { splice: "parquet", recode: "pale", transcode: "avro", convert: "brown", sort: "orc", merge: "teal", deduplicate: "rose",
      fold: "olive", promote: "slate", positions: "slate", rows: "baseline" });
  const rewritesOn = (path) => report.groups.filter((group) => group.rewritePath === path).length;
  const stacks = moments(report).map((moment) =>
    stack(moment.title, formats.map(([key, name]) => ({ name, colour: key, value: total(moment, key + "Files") })), "file"));
  return stacks.some(Boolean)
    ? section("formats", "Formats", null, stacks,
        !report.health && stack("Main rewrite path", paths.map(([name, colour]) => ({ name, colour, value: rewritesOn(name) })), "rewrite"))
    : null;
}

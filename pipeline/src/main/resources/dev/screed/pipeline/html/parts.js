"use strict";
// Elements and numbers. A string only ever becomes a text node, and never markup.

/** Makes an element from "tag.class.class". Children may be nested lists, and falsy ones are left out. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  children.flat(Infinity).filter(Boolean).forEach((child) => node.append(child));
  return node;
}

function styled(node, style, tooltip) {
  Object.assign(node.style, style);
  if (tooltip) node.title = tooltip;
  return node;
}

function section(id, title, aside, ...body) {
  return Object.assign(el("section", el(".line", el("h2", title), aside), body), { id });
}

const figure = (title, value, remark) => el(".figure", el("span.soft", title), el("b", value), el("span.soft", remark));
const legend = (entries) => el(".legend", entries.map(([colour, text]) => el("span", el("i." + colour), text)));

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const most = (numbers) => numbers.reduce((top, each) => Math.max(top, each), 0);
const percent = (share) => 100 * share + "%";
const words = (label) => label.replaceAll("-", " ");
const number = new Intl.NumberFormat("en").format;
const briefNumber = new Intl.NumberFormat("en", { notation: "compact" }).format;
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

function size(bytes) {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const units = bytes / 1024 ** power;
  return `${Number(units.toFixed(power && units < 100 ? 1 : 0))} ${["B", "KB", "MB", "GB", "TB", "PB"][power]}`;
}

function time(millis) {
  if (millis < 1000) return `${Math.round(millis)} ms`;
  if (millis < 60e3) return `${(millis / 1e3).toFixed(1)} s`;
  if (millis < 3600e3) return `${Math.floor(millis / 60e3)} min ${Math.floor(millis / 1e3) % 60} s`;
  return `${Math.floor(millis / 3600e3)} h ${Math.floor(millis / 60e3) % 60} min`;
}

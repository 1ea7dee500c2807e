// The totals, the steps, the chart and the table.

import {
  bars,
  byId,
  cards,
  counted,
  folder,
  LEADERS,
  LEFT_OUT,
  link,
  make,
  number,
  shaders,
  signed,
  size,
  stepCard,
  summary,
  tone,
  totals,
} from "./common.js";

const ROWS_AT_ONCE = 1000;

export function showTop() {
  const filterLink = (result) =>
    make(
      totals[result] ? "a.bad" : "a.dim",
      { href: `#show=${result}` },
      `${number(totals[result])} ${result}`,
    );
  byId("totals").append(
    ...cards(totals),
    make(
      "div.card",
      {},
      make("span.dim", {}, counted(totals.shaders, "shader")),
      make("b", {}, `${number(totals.better)} better`),
      filterLink("worse"),
      " · ",
      filterLink("failed"),
    ),
  );
  const { steps } = summary;
  byId("first-steps").append(...steps.slice(0, 3).map((step) => stepCard(step)));
  byId("more").ontoggle = () =>
    byId("more-steps").replaceChildren(...steps.slice(3).map((step) => stepCard(step)));
  byId("more").hidden = steps.length <= 3;
  byId("more").firstChild.append(counted(steps.length - 3, "more step"));
  if (steps.length === 0)
    byId("steps-note").textContent = "Nothing was found that would save more.";

  const leaders = shaders.filter((shader) => shader.gain > 0).sort((a, b) => b.gain - a.gain);
  const row = (shader) => ({
    label: link(shader, "a.clip"),
    text: `${signed(shader.gain)} (${signed(shader.share)}%)`,
    value: shader.gain,
  });
  byId("leaders").append(...bars(leaders.slice(0, LEADERS).map(row)));
  if (leaders.length === 0) byId("leaders").append(make("li.dim", {}, "No estimate fell."));
}

// --- The chart and the table.

const EDGES = [0, 5, 10, 20, 30, 40, 50, 75, 100];
const BANDS = [
  { name: "worse", tone: "bad", has: (shader) => shader.result === "worse" },
  { name: "same", tone: "dim", has: (shader) => shader.result === "same" },
  ...EDGES.slice(1).map((high, i) => ({
    name: `${EDGES[i]}–${high}%`,
    short: `≤${high}%`,
    tone: "good",
    has: (shader) => shader.share > EDGES[i] && shader.share <= high,
  })),
];
const SELECTIONS = [
  { name: "failed", has: (shader) => shader.result === "failed" },
  { name: "better", has: (shader) => shader.result === "better" },
  ...BANDS,
];

export function showChart() {
  const counts = BANDS.map((band) => shaders.filter(band.has).length);
  for (const [i, band] of BANDS.entries()) {
    const height = (110 * counts[i]) / Math.max(...counts, 1);
    const onclick = () => {
      location.hash = new URLSearchParams({ show: band.name });
    };
    const bar = make(`i.${band.tone}`, { style: `height:${height}px` });
    byId("chart").append(
      make(
        "button",
        { type: "button", onclick },
        number(counts[i]),
        bar,
        make("span.dim", {}, band.short ?? band.name),
      ),
    );
  }
}

function pairColumn(title, key, format = number) {
  const text = ({ before, after }) =>
    before[key] === after[key]
      ? format(after[key])
      : `${format(before[key])} → ${format(after[key])}`;
  return { title, key: (shader) => shader.after?.[key], text };
}

const resultTone = (shader) => tone(0, -shader.gain);
const COLUMNS = [
  { title: "Shader", key: (shader) => shader.label, text: link, left: true },
  { title: "Stage", key: (shader) => shader.stage, left: true },
  { title: "Before", key: (shader) => shader.before?.machine_estimate },
  summary.baseline && {
    title: `spirv-opt ${summary.baseline}`,
    key: (shader) => shader.baseline?.machine_estimate,
  },
  { title: "After", key: (shader) => shader.after?.machine_estimate },
  {
    title: "Change",
    key: (shader) => shader.gain,
    text: ({ gain }) => signed(gain),
    tone: resultTone,
  },
  {
    title: "%",
    key: (shader) => shader.share,
    text: (shader) => `${signed(shader.share)}%`,
    tone: resultTone,
  },
  pairColumn("Registers", "registers"),
  pairColumn("Texture reads", "texture_reads"),
  pairColumn("Size", "bytes", size),
  shaders.some((shader) => shader.verdict) && {
    title: "Verifier",
    key: (shader) => shader.verdict,
    left: true,
  },
].filter(Boolean);

export const filters = byId("filters").elements;
const view = {
  column: COLUMNS.find((column) => column.title === "Change"),
  down: true,
  rows: ROWS_AT_ONCE,
};

function tableRow(shader) {
  const name = make("td.left.name", {}, link(shader));
  if (shader.error) {
    const cause = `failed: ${shader.error.split("\n")[0]}`;
    return make("tr", {}, name, make("td.left.wrap.bad", { colSpan: COLUMNS.length - 1 }, cause));
  }
  const cell = (column) => {
    const value = column.key(shader) ?? "failed";
    const text =
      column.text?.(shader) ?? (column.left || value === "failed" ? value : number(value));
    return make(`td.${column.left ? "left" : ""}.${column.tone?.(shader) ?? ""}`, {}, text);
  };
  return make("tr", {}, name, COLUMNS.slice(1).map(cell));
}

// Failures come first in every order.
function compare(a, b) {
  const [x, y] = [view.column.key(a) ?? -1, view.column.key(b) ?? -1];
  return Boolean(b.error) - Boolean(a.error) || (x < y ? -1 : x > y ? 1 : 0) * (view.down ? -1 : 1);
}

export function showRows() {
  const text = filters.text.value.trim().toLowerCase();
  const selection = SELECTIONS.find(({ name }) => name === filters.show.value);
  const shown = shaders.filter(
    (shader) =>
      shader.name.toLowerCase().includes(text) &&
      (!filters.stage.value || shader.stage === filters.stage.value) &&
      (!selection || selection.has(shader)),
  );
  byId("table").tBodies[0].replaceChildren(
    ...shown.sort(compare).slice(0, view.rows).map(tableRow),
  );
  byId("count").value =
    `${number(shown.length)} of ${number(shaders.length)}${folder && ` in ${folder}`}`;
  byId("more-rows").hidden = shown.length <= view.rows;
  for (const column of COLUMNS)
    column.heading.ariaSort =
      column !== view.column ? null : view.down ? "descending" : "ascending";
}

export function setUpTable() {
  byId("table").className = "list";
  for (const column of COLUMNS) {
    const onclick = () => {
      Object.assign(view, { column, down: column === view.column ? !view.down : !column.left });
      showRows();
    };
    column.heading = make(
      column.left ? "th.left" : "th",
      {},
      make("button", { type: "button", onclick }, column.title),
    );
    byId("table").tHead.rows[0].append(column.heading);
  }
  for (const stage of new Set(shaders.map((shader) => shader.stage).sort()))
    if (stage) filters.stage.append(new Option(stage));
  for (const { name, has } of SELECTIONS)
    filters.show.append(new Option(`${name} (${number(shaders.filter(has).length)})`, name));
  byId("filters").oninput = showRows;
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("more-rows").onclick = () => {
    view.rows += ROWS_AT_ONCE;
    showRows();
  };
  const missing = shaders.filter(
    (shader) => !shader.error && !byId(`listing-${shader.index}`),
  ).length;
  if (missing)
    byId("left-out").append(
      `The listings of the ${counted(missing, "least interesting shader")} are ${LEFT_OUT}.`,
    );
  showRows();
}

// The view of one shader.

import {
  bars,
  cards,
  data,
  LEADERS,
  LEFT_OUT,
  make,
  number,
  stepCard,
  summary,
  table,
} from "./common.js";

const section = (title, ...children) => make("section", {}, make("h2", {}, title), ...children);
const place = ({ file, line }) => (line ? `${file || "line"}:${line}` : "");
const remarkText = (remark) => `${remark.message} (${remark.instructions.join(", ")})`;

function costCell(cost, most) {
  const style = cost ? `background:rgb(var(--heat)/${0.1 + (0.5 * cost) / most})` : "";
  return make("td", { style }, cost === undefined ? "" : number(cost));
}

// `costs` gives the figures of a line. The last of them goes to `hot`, with the row.
function listing(text, headings, costs, hot, remarks = []) {
  const most = [...costs.values()].flat().reduce((a, b) => Math.max(a, b), 1);
  const rows = text
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .flatMap((code, i) => {
      const own = costs.get(i + 1) ?? headings.map(() => undefined);
      const cells = own.map((cost) => costCell(cost, most));
      const row = make(
        "tr",
        { tabIndex: -1 },
        make("td.dim", {}, i + 1),
        cells,
        make("td.left", {}, code),
      );
      if (own.at(-1)) hot.push({ row, value: own.at(-1), code: `${i + 1}: ${code.trim()}` });
      const notes = new Set(remarks.filter((remark) => remark.line === i + 1).map(remarkText));
      const note = (words) =>
        make(
          "tr.remark",
          {},
          make("td", { colSpan: own.length + 1 }),
          make("td.left", {}, `↳ ${words}`),
        );
      return [row, ...[...notes].map(note)];
    });
  return table("code", ["", ...headings, " "], rows);
}

function listings(shader, details, hot) {
  const found = data(`listing-${shader.index}`);
  if (!found) {
    for (const [value, code] of details?.hot ?? []) hot.push({ value, code });
    for (const line of details?.lines ?? []) hot.push({ value: line.after, code: place(line) });
    return [make("p.note", {}, `Its listing is ${LEFT_OUT}. A summary of fewer shaders has it.`)];
  }
  if (found.sources) {
    return found.sources.map(([file, source]) => {
      const inFile = (list = []) => list.filter((item) => (item.file ?? "") === file);
      const costs = new Map(
        inFile(details?.lines).map(({ line, before, after }) => [line, [before, after]]),
      );
      return section(
        file,
        listing(
          data(`source-${source}`),
          ["Before", "After"],
          costs,
          hot,
          inFile(details?.remarks),
        ),
      );
    });
  }
  const side = (title, { text, costs }, list) =>
    section(
      title,
      listing(text, ["Cost"], new Map(costs.map(([line, cost]) => [line, [cost]])), list),
    );
  return [
    make(
      "div.halves",
      {},
      found.before && side("Before", found.before, []),
      found.after && side("After", found.after, hot),
    ),
    make("p.note", {}, "To see the source here, compile with glslang's -gVS or -g."),
  ];
}

function hotLines(hot, whole) {
  const row = ({ row: target, value, code }) => {
    const onclick = () => {
      target.scrollIntoView({ block: "center", inline: "start" });
      target.focus({ preventScroll: true });
    };
    const text = `${number(value)} (${number((100 * value) / Math.max(whole, 1))}%)`;
    return {
      label: make("button.clip", { type: "button", onclick, disabled: !target }, code),
      text,
      value,
    };
  };
  const top = hot.sort((a, b) => b.value - a.value).slice(0, LEADERS);
  return (
    top.length > 0 &&
    section("Costliest lines", make("ol.panel.bars.hot", { id: "hot" }, bars(top.map(row))))
  );
}

function facts(title, headings, rows) {
  const cell = (value, i) => make(headings[i].endsWith(" ") ? "td.left.wrap" : "td", {}, value);
  return (
    rows.length > 0 &&
    section(
      title,
      table(
        "list",
        headings,
        rows.map((row) => make("tr", {}, row.map(cell))),
      ),
    )
  );
}

function explanation({ rules, remarks, preshader }) {
  const moved = preshader.values.map((value) => [
    [place(value), value.variable, value.instruction].filter(Boolean).join(" "),
    value.bytes,
    value.saves,
  ]);
  const stayed = preshader.stayed.map((one) => [
    `${place(one)} ${one.message}`,
    one.flags.join(" "),
    one.work,
  ]);
  return [
    facts(
      "Remarks",
      ["Remark ", "Instructions"],
      remarks.map((one) => [`${place(one)} ${remarkText(one)}`, one.count]),
    ),
    make(
      "div.halves",
      {},
      facts(
        "Rules that fired",
        ["Rule ", "Times"],
        rules.map(({ name, count }) => [name, count]),
      ),
      facts(
        preshader.made ? "Moved to the preshader" : "A preshader would take",
        ["Value ", "Bytes", "Saves"],
        moved,
      ),
    ),
    facts("Uniform work that stayed", ["Why ", "Moves with ", "Work"], stayed),
  ];
}

export function shaderView(shader) {
  if (shader.error) return [make("pre.panel.error", {}, shader.error)];
  const details = data(`details-${shader.index}`);
  const estimate = shader.after.machine_estimate;
  const hot = [];
  const code = listings(shader, details, hot);
  const steps = summary.steps
    .map((step) => [step, step.shaders.find((one) => one.index === shader.index)?.saves])
    .filter(([, saves]) => saves)
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3)
    .map(([step, saves]) => stepCard(step, saves, estimate));
  return [
    make("div.cards", {}, cards(shader)),
    hotLines(hot, estimate),
    ...code,
    steps.length > 0 && section("Do next", make("ol.steps", {}, steps)),
    ...(details
      ? explanation(details)
      : [make("p.note", {}, `Its remarks and rules are ${LEFT_OUT}.`)]),
  ];
}

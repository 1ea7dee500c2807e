// The summary, and the parts that both views are made of. All text reaches the page as text nodes.

export const LEADERS = 5;

export const byId = (id) => document.getElementById(id);
export const data = (id) => JSON.parse(byId(id)?.textContent ?? "null");
export const summary = data("summary");
export const { shaders, totals } = summary;

export function make(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes.filter(Boolean));
  for (const child of children.flat()) if (child || child === 0) element.append(child);
  return element;
}

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
export const number = (value) => numbers.format(value);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const size = (bytes) =>
  bytes < 1e6 ? `${number(bytes / 1e3)} kB` : `${number(bytes / 1e6)} MB`;
export const tone = (before, after) => (after < before ? "good" : after > before ? "bad" : "dim");
const share = (before, after) => (100 * (before - after)) / Math.max(before, 1);
export const signed = (gain) => (gain > 0 ? "−" : gain < 0 ? "+" : "") + number(Math.abs(gain));
const change = (before, after) => `${signed(share(before, after))}%`;

// What all names start with is said once.
export const folder = shaders
  .map((shader) => shader.name.slice(0, shader.name.lastIndexOf("/") + 1))
  .reduce((first, next) => {
    let common = first;
    while (!next.startsWith(common)) common = common.replace(/[^/]*\/$/, "");
    return common;
  });

for (const [index, shader] of shaders.entries()) {
  const [before, after] = [shader.before?.machine_estimate, shader.after?.machine_estimate];
  const result = after < before ? "better" : after > before ? "worse" : "same";
  Object.assign(shader, {
    index,
    label: shader.name.slice(folder.length),
    result: shader.error ? "failed" : result,
    gain: shader.error ? undefined : before - after,
    share: shader.error ? undefined : share(before, after),
  });
}

export const link = (shader, tag = "a") =>
  make(tag, { href: `#shader=${encodeURIComponent(shader.name)}` }, shader.label);

export function bars(rows) {
  const most = Math.max(...rows.map((row) => row.value));
  return rows.map(({ label, text, value }) =>
    make(
      "li",
      {},
      label,
      make("span", {}, text),
      make("i", { style: `width:${(100 * value) / most}%` }),
    ),
  );
}

export function table(classes, headings, rows) {
  const head = headings.map((text) => make(text.endsWith(" ") ? "th.left" : "th", {}, text));
  const body = make("tbody", {}, rows);
  const whole = make(`table.${classes}`, {}, make("thead", {}, make("tr", {}, head)), body);
  return make("div.panel.scroll", { tabIndex: 0 }, whole);
}

export const LEFT_OUT = `left out, to keep this page under ${size(summary.most_bytes)}`;

function card(title, before, after, format = number) {
  return make(
    "div.card",
    {},
    make("span.dim", {}, title),
    make(`b.${tone(before, after)}`, {}, change(before, after)),
    `${format(before)} → ${format(after)}`,
  );
}

export function cards({ before, after, baseline }) {
  const of = (title, key, format) => key in before && card(title, before[key], after[key], format);
  return [
    of("Estimate", "machine_estimate"),
    baseline &&
      card(
        `Against spirv-opt ${summary.baseline}`,
        baseline.machine_estimate,
        after.machine_estimate,
      ),
    of("Registers", "registers"),
    of("Texture reads", "texture_reads"),
    of("Size", "bytes", size),
  ].filter(Boolean);
}

function copyable(text) {
  const shown = make("pre", { tabIndex: 0 }, text);
  const button = make("button", { type: "button" }, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(shown);
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  };
  return make("div.command", {}, shown, button);
}

const WORDING = {
  preshader: () => [
    "Add a preshader",
    "The CPU then does the arithmetic on uniforms, once a draw.",
  ],
  freeze: () => ["Bake all specialization constants", "Measured with their defaults."],
  bake: (step) => [
    `Bake ${step.names.map((name) => (/^\d+$/.test(name) ? `constant ${name}` : name)).join(", ")}`,
    "Only if that is fixed for a pipeline. Put in your own value.",
  ],
  unroll: (step) => [
    `Mark the loop ${step.line ? `at ${step.file}:${step.line}` : `in ${step.file.replace(folder, "")}`}`,
    `It has ${counted(step.turns, "turn")}. Put [[unroll]] before it, or [unroll] in HLSL, and compile again.`,
  ],
};

export function stepCard(step, saves = step.saves, whole = totals.after.machine_estimate) {
  const [title, hint] = WORDING[step.kind](step);
  const where = make(
    "details",
    {},
    make("summary", {}, `in ${counted(step.shaders.length, "shader")}`),
  );
  where.addEventListener(
    "toggle",
    () => {
      const item = (one) => make("li.clip", {}, `${signed(one.saves)} `, link(shaders[one.index]));
      where.append(make("ul", {}, step.shaders.map(item)));
    },
    { once: true },
  );
  return make(
    "li.step",
    {},
    make("h3", {}, title),
    make(
      "p",
      {},
      make("b.good", {}, `Saves ${number(saves)} (${number((100 * saves) / whole)}%). `),
      hint,
    ),
    where,
    copyable(step.command),
  );
}

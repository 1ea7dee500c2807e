// Starts the page, and follows its links and keys.

import { byId, make, shaders } from "./common.js";
import { filters, setUpTable, showChart, showRows, showTop } from "./overview.js";
import { shaderView } from "./shader.js";

let left = null; // Where the reader was in the overview.

function route() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const name = asked.get("shader");
  if (name !== null && !byId("overview").hidden)
    left = { top: scrollY, focus: document.activeElement };
  byId("overview").hidden = name !== null;
  byId("shader").hidden = name === null;
  document.title = name ?? "Shader summary";
  if (name !== null) {
    const shader = shaders.find((one) => one.name === name || one.label === name);
    const about = [shader?.stage, shader?.verdict && `verifier: ${shader.verdict}`].filter(Boolean);
    const title = make("h2.title", { tabIndex: -1 }, name);
    const parts = shader ? shaderView(shader) : [make("p", {}, "This summary has no such shader.")];
    const back = make(
      "p.dim",
      {},
      make("a", { href: "#all" }, "← All shaders (Esc)"),
      about.map((text) => ` · ${text}`),
    );
    byId("shader").replaceChildren(back, title, ...parts.filter(Boolean));
    title.focus();
    scrollTo(0, 0);
  } else if (left) {
    left.focus.focus();
    scrollTo(0, left.top);
    left = null;
  } else if (asked.has("show")) {
    byId("filters").reset();
    filters.show.value = asked.get("show");
    showRows();
    filters.show.focus();
    byId("filters").scrollIntoView();
  }
}

addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && byId("overview").hidden) location.hash = "all";
  if (event.key !== "/" || event.target === filters.text || byId("overview").hidden) return;
  event.preventDefault();
  filters.text.focus();
});

showTop();
showChart();
setUpTable();
route();

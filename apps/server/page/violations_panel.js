// The validation results that hold now. The tab is there while shapes are loaded.
import { patiently, request, requestJson } from "./api.js";
import { $, fill, setText, tableRow } from "./dom.js";
import { onStatus, refresh } from "./monitor.js";
import { shapesPath } from "./shapes_panel.js";
import { showTab } from "./tabs.js";
import { prefixesIn, termText } from "./terms.js";
import { counted } from "./words.js";

const MOST_SHOWN = 500;
const PROSE = ["expected", "message"];

let known = { names: null, prefixes: null };

/** Those of the loaded shapes, which are read again when there are others or the tab is shown. */
async function prefixesOf(shapes) {
  if (known.names !== JSON.stringify(shapes)) {
    let texts = "";
    for (const name of shapes) texts += (await request(shapesPath(name), patiently())).text.concat("\n");
    known = { names: JSON.stringify(shapes), prefixes: prefixesIn(texts) };
  }
  return known.prefixes;
}

/** @param {import("./types.js").Status} status */
async function poll({ shapes }) {
  $("violations-tab").hidden = shapes.length === 0;
  if ($("violations-panel").hidden) return;
  if (shapes.length === 0) return showTab($("results-tab"));
  const options = { ...patiently(), headers: { Accept: "application/sparql-results+json" } };
  const { head, results } = await requestJson(`violations?table&limit=${MOST_SHOWN + 1}`, options);
  const rows = results.bindings.slice(0, MOST_SHOWN);
  const count = results.bindings.length > MOST_SHOWN ? `More than ${MOST_SHOWN} results` : counted(rows.length, "result");
  setText($("violation-count"), rows.length === 0 ? "The data conforms." : `${count}.`);
  const prefixes = await prefixesOf(shapes);
  const cell = (row, name) => {
    if (row[name] === undefined) return "";
    return PROSE.includes(name) || (name === "path" && row[name].type === "literal") ? row[name].value : termText(row[name], prefixes);
  };
  fill($("violations"), rows, () => (rows.length === 0 ? [] : [tableRow(head.vars, "th"), ...rows.map((row) => tableRow(head.vars.map((name) => cell(row, name))))]));
}

export function startViolations() {
  $("violations-panel").addEventListener("show", () => {
    known.names = null;
    refresh();
  });
  onStatus(poll);
}

// Loads, replaces and unloads SHACL shapes.
import { request, requestJson } from "./api.js";
import { $, fill, make, onPress } from "./dom.js";
import { Editor } from "./editor.js";
import { onStatus } from "./monitor.js";
import { ask } from "./question.js";
import { Reporter } from "./reporter.js";
import { keep, recall } from "./storage.js";
import { counted } from "./words.js";

const EXAMPLE = `PREFIX : <http://example.org/>
PREFIX sh: <http://www.w3.org/ns/shacl#>

:PumpShape sh:targetClass :Pump ;
  sh:property [ sh:path :serial ; sh:minCount 1 ] .
`;

/** @param {string} name */
export const shapesPath = (name) => `shapes/${encodeURIComponent(name)}`;
const chosenName = () => $("shapes-name").value.trim() || "shapes";

export function startShapes() {
  const editor = new Editor("shapes", "Shapes in Turtle", $("load-shapes"));
  const reporter = new Reporter(editor, $("shapes-message"), [$("load-shapes"), $("unload-shapes")]);
  const remember = () => keep("shapes-loaded", editor.text);
  editor.text = recall("shapes", EXAMPLE);
  editor.onChange(() => keep("shapes", editor.text));
  $("shapes-name").value = recall("shapes-name", "shapes");
  $("shapes-name").oninput = () => keep("shapes-name", $("shapes-name").value);

  async function load(signal) {
    const options = { method: "PUT", body: editor.text, signal, headers: { "Content-Type": "text/turtle" } };
    const { name, rules, warnings, failures } = await requestJson(shapesPath(chosenName()), options);
    remember();
    return { lines: [`Loaded "${name}", as ${counted(rules, "rule")}.`], warnings, failures };
  }

  async function unload(signal) {
    await request(shapesPath(chosenName()), { method: "DELETE", signal });
    return { lines: [`Unloaded "${chosenName()}".`] };
  }

  async function open(name, signal) {
    const isDraft = editor.text.trim() !== "" && editor.text !== recall("shapes-loaded", EXAMPLE);
    if (isDraft && !(await ask(`The editor has shapes that are not loaded. Opening "${name}" discards them.`, "Open"))) return null;
    editor.text = (await request(shapesPath(name), { signal })).text;
    remember();
    keep("shapes-name", ($("shapes-name").value = name));
    return null;
  }

  onPress($("load-shapes"), () => reporter.run(load, chosenName()));
  onPress($("unload-shapes"), () => reporter.run(unload));
  onStatus(({ shapes }) => {
    const buttonFor = (name) => make("button", { onclick: () => reporter.run((signal) => open(name, signal)) }, name);
    fill($("shape-files"), shapes, () => (shapes.length > 0 ? shapes.map(buttonFor) : ["No shapes are loaded."]));
  });
}

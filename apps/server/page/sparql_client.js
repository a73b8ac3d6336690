// Queries and updates, by the SPARQL protocol.
import { request } from "./api.js";
import { postOnce } from "./once.js";
import { prefixesIn, termText } from "./terms.js";

const PROLOGUE_PART = /\s+|#.*|(?:base|prefix\s*[^\s:]*:)(?:\s|#.*\n)*<[^>]*>/iy;
const UPDATE_WORD = /^(?:insert|delete|with|load|clear|create|drop|copy|move|add)\b/i;
const NQUADS_TERM = /<<\(.*\)>>|<[^>]*>|"(?:[^"\\]|\\.)*"(?:@[\w-]+|\^\^<[^>]*>)?|_:\S+/g;

/**
 * @typedef {object} Answer
 * @property {"rows"|"boolean"|"graph"} kind
 * @property {string[]} columns
 * @property {number} size
 * @property {(index: number) => string[]} row
 * @property {string[]} warnings
 */

/** @param {string} text */
export function isUpdate(text) {
  let start = 0;
  for (PROLOGUE_PART.lastIndex = 0; PROLOGUE_PART.test(text); ) start = PROLOGUE_PART.lastIndex;
  return UPDATE_WORD.test(text.slice(start));
}

/** The browser joins the headers with commas. Each is percent-encoded, but a % of the user's own is not. */
function warningsIn(headers) {
  const decoded = (run) => new TextDecoder().decode(Uint8Array.from(run.slice(1).split("%"), (digits) => parseInt(digits, 16)));
  const warnings = headers.get("Weir-Warning")?.split(/, (?=(?:query|update):\d+:\d+: |warning: )/) ?? [];
  return warnings.map((warning) => warning.replace(/(?:%0A|%[89A-F][0-9A-F])+/gi, decoded));
}

function graphAnswer(text) {
  const lines = text.split("\n").filter(Boolean);
  const row = (index) => [...lines[index].match(NQUADS_TERM), ""].slice(0, 4);
  return { kind: "graph", columns: ["subject", "predicate", "object", "graph"], size: lines.length, row };
}

function rowAnswer({ head, results, boolean }, prefixes) {
  if (!results) return { kind: "boolean", columns: ["answer"], size: 1, row: () => [String(boolean)] };
  const row = (index) => {
    const bindings = new Map(Object.entries(results.bindings[index]));
    return head.vars.map((name) => (bindings.has(name) ? termText(bindings.get(name), prefixes) : ""));
  };
  return { kind: "rows", columns: head.vars.map((name) => `?${name}`), size: results.bindings.length, row };
}

/**
 * @param {string} query
 * @param {string} accept
 * @param {AbortSignal} signal
 */
export const sendQuery = (query, accept, signal) =>
  request("sparql", { method: "POST", body: query, signal, headers: { "Content-Type": "application/sparql-query", Accept: accept } });

/**
 * @param {string} query
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
export async function answer(query, signal) {
  const { text, headers } = await sendQuery(query, "application/sparql-results+json, application/n-quads", signal);
  const isGraph = headers.get("Content-Type").startsWith("application/n-quads");
  return { ...(isGraph ? graphAnswer(text) : rowAnswer(JSON.parse(text), prefixesIn(query))), warnings: warningsIn(headers) };
}

/**
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<string[]>} The warnings.
 */
export const update = async (text, signal) => warningsIn((await postOnce("sparql", "application/sparql-update", text, signal)).headers);

// RDF terms as Turtle has them, so that terms that differ look different.

const XSD = "http://www.w3.org/2001/XMLSchema#";
/** The literals that Turtle writes without quotes. */
const BARE = new Map([
  [`${XSD}integer`, /^[+-]?\d+$/],
  [`${XSD}decimal`, /^[+-]?\d*\.\d+$/],
  [`${XSD}double`, /^[+-]?(\d+\.?\d*|\.\d+)e[+-]?\d+$/i],
  [`${XSD}boolean`, /^(true|false)$/],
]);
const NUMERIC = /^(decimal|double|float|(non(Negative|Positive)|negative|positive)Integer|integer|(unsigned)?(long|int|short|byte))$/i;
const LOCAL_NAME = /^(\w([\w.-]*[\w-])?)?$/;

/** @typedef {Map<string, string>} Prefixes */
/** @typedef {import("./types.js").Term} Term */

/**
 * The prefixes that a text declares, and xsd.
 * @param {string} text
 * @returns {Prefixes}
 */
export function prefixesIn(text) {
  const code = text.replace(/^\s*#.*/gm, "");
  return new Map([["xsd", XSD], ...[...code.matchAll(/\bprefix\s+([\w.-]*):\s*<([^<>\s]*)>/gi)].map(([, prefix, iri]) => [prefix, iri])]);
}

function iriText(iri, prefixes) {
  for (const [prefix, start] of prefixes) {
    if (start !== "" && iri.startsWith(start) && LOCAL_NAME.test(iri.slice(start.length))) return `${prefix}:${iri.slice(start.length)}`;
  }
  return `<${iri}>`;
}

/**
 * @param {Term} term
 * @param {Prefixes} prefixes
 */
export function termText(term, prefixes) {
  const { type, value, datatype, "xml:lang": language, "its:dir": direction } = term;
  if (type === "uri") return iriText(value, prefixes);
  if (type === "bnode") return `_:${value}`;
  if (type === "triple") return `<<( ${[value.subject, value.predicate, value.object].map((part) => termText(part, prefixes)).join(" ")} )>>`;
  if (BARE.get(datatype)?.test(value)) return value;
  const quoted = JSON.stringify(value);
  if (language) return `${quoted}@${language}${direction ? `--${direction}` : ""}`;
  return datatype && datatype !== `${XSD}string` ? `${quoted}^^${iriText(datatype, prefixes)}` : quoted;
}

const xsdName = (term) => (term?.datatype?.startsWith(XSD) ? term.datatype.slice(XSD.length) : "");

/**
 * NaN unless the term is a finite number.
 * @param {Term} [term]
 */
export function numberOf(term) {
  const number = NUMERIC.test(xsdName(term)) ? Number(term.value) : NaN;
  return Number.isFinite(number) ? number : NaN;
}

/**
 * Milliseconds since 1970, or NaN unless the term is a date or a time. One without a zone is in UTC.
 * @param {Term} [term]
 */
export function timeOf(term) {
  if (!/^date(Time(Stamp)?)?$/.test(xsdName(term))) return NaN;
  const [, day, time = "T00:00:00", zone = "Z"] = /^(\d{4}-\d\d-\d\d)(T[\d:.]+)?(Z|[+-]\d\d:\d\d)?$/.exec(term.value) ?? [];
  return day ? Date.parse(day + time + zone) : NaN;
}

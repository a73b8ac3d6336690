// The formats that can be posted.

/**
 * @typedef {object} Format
 * @property {string} name
 * @property {string} type
 * @property {string[]} suffixes
 * @property {?string} mode CodeMirror's.
 * @property {boolean} [hasRows]
 * @property {string} example
 */

const EX = "http://example.org/";
const FORTY_TWO = '"42"^^<http://www.w3.org/2001/XMLSchema#integer>';
const statements = (end) => `<${EX}reading-1> <${EX}by> <${EX}boiler> ${end}\n<${EX}reading-1> <${EX}value> ${FORTY_TWO} ${end}\n`;
const RDF_XML = `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="${EX}">
  <rdf:Description rdf:about="${EX}reading-1">
    <by rdf:resource="${EX}boiler"/>
    <value rdf:datatype="http://www.w3.org/2001/XMLSchema#integer">42</value>
  </rdf:Description>
</rdf:RDF>
`;

/** @type {Format[]} */
export const FORMATS = [
  { name: "TriG", type: "application/trig", suffixes: ["trig"], mode: "weir", example: `PREFIX : <${EX}>\n\n:event-1 { :reading-1 :by :boiler ; :value 42 }\n` },
  { name: "Turtle", type: "text/turtle", suffixes: ["ttl"], mode: "weir", example: `PREFIX : <${EX}>\n\n:reading-1 :by :boiler ; :value 42 .\n` },
  { name: "N-Quads", type: "application/n-quads", suffixes: ["nq"], mode: "weir", example: statements(`<${EX}event-1> .`) },
  { name: "N-Triples", type: "application/n-triples", suffixes: ["nt"], mode: "weir", example: statements(".") },
  { name: "RDF/XML", type: "application/rdf+xml", suffixes: ["rdf", "owl", "xml"], mode: "xml", example: RDF_XML },
  { name: "JSON-LD", type: "application/ld+json", suffixes: ["jsonld"], mode: "application/json", example: `{"@context": {"@vocab": "${EX}"}, "by": "boiler", "value": 42}\n` },
  { name: "CSV", type: "text/csv", suffixes: ["csv"], mode: null, hasRows: true, example: "by,value\nboiler,42\n" },
  { name: "TSV", type: "text/tab-separated-values", suffixes: ["tsv"], mode: null, hasRows: true, example: "by\tvalue\nboiler\t42\n" },
  { name: "JSON", type: "application/json", suffixes: ["json"], mode: "application/json", hasRows: true, example: '[{"by": "boiler", "value": 42}]\n' },
  { name: "JSON Lines", type: "application/jsonl", suffixes: ["jsonl", "ndjson"], mode: "application/json", hasRows: true, example: '{"by": "boiler", "value": 42}\n' },
];

/**
 * The format that a file's suffix names, after that of any compression.
 * @param {string} fileName
 * @returns {Format|undefined}
 */
export function formatOfFile(fileName) {
  const suffix = fileName.toLowerCase().replace(/\.(gz|xz|zst)$/, "").split(".").at(-1);
  return FORMATS.find(({ suffixes }) => suffixes.includes(suffix));
}

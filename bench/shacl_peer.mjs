// Validates a file of N-Triples with the npm package shacl-engine, and writes a line for each result.
// Usage: node shacl_peer.mjs SHAPES DATA. The first line has the CPU seconds of validating alone.
import { createReadStream } from "node:fs";
import process from "node:process";
import factory from "@rdfjs/data-model";
import datasets from "@rdfjs/dataset";
import { StreamParser } from "n3";
import { Validator } from "shacl-engine";

async function read(path) {
  const dataset = datasets.dataset();
  for await (const quad of createReadStream(path).pipe(new StreamParser({ factory }))) dataset.add(quad);
  return dataset;
}

async function main([shapes, data]) {
  const validator = new Validator(await read(shapes), { factory });
  const dataset = await read(data);
  const before = process.cpuUsage();
  const { results } = await validator.validate({ dataset });
  const { user, system } = process.cpuUsage(before);
  const lines = results.map((result) => [result.focusNode.term, result.constraintComponent, result.value?.term].map((term) => term?.value ?? "").join(","));
  console.log([(user + system) / 1e6, ...lines].join("\n"));
}

main(process.argv.slice(2));

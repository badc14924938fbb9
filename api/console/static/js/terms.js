// RDF terms, as {type, value, datatype, "xml:lang"} of the SPARQL results format.

import { call } from "./api.js";

const xsd = "http://www.w3.org/2001/XMLSchema#";
const unquoted = new Set(["integer", "decimal", "double", "boolean"].map((name) => xsd + name));

let namespaces = [];

export async function loadPrefixes() {
  const { prefixes } = await call("graph/prefixes");
  namespaces = Object.entries(prefixes).sort(([, a], [, b]) => b.length - a.length);
}

// parse reads a term of a proof, which is spelled as in N-Triples but with no escapes.
export function parse(text) {
  if (text.startsWith("<")) return { type: "uri", value: text.slice(1, -1) };
  if (text.startsWith("_:")) return { type: "bnode", value: text.slice(2) };
  const end = text.lastIndexOf('"');
  const term = { type: "literal", value: text.slice(1, end) };
  if (text[end + 1] === "@") term["xml:lang"] = text.slice(end + 2);
  if (text[end + 1] === "^") term.datatype = text.slice(end + 4, -1);
  return term;
}

function abbreviate(iri) {
  const known = namespaces.find(([, namespace]) => iri.startsWith(namespace));
  return known ? `${known[0]}:${iri.slice(known[1].length)}` : `<${iri}>`;
}

const escapes = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r" };

// spell writes a term so that SPARQL reads it back exactly.
export function spell({ type, value, datatype, "xml:lang": lang }) {
  if (type === "uri") return `<${value}>`;
  if (type === "bnode") return `_:${value}`;
  return `"${value.replace(/["\\\n\r]/g, (c) => escapes[c])}"` + (lang ? `@${lang}` : datatype ? `^^<${datatype}>` : "");
}

// show writes a term for people.
export function show(term) {
  const { type, value, datatype, "xml:lang": lang } = term;
  if (type !== "literal") return type === "uri" ? abbreviate(value) : spell(term);
  if (unquoted.has(datatype)) return value;
  return `"${value}"` + (lang ? `@${lang}` : datatype ? `^^${abbreviate(datatype)}` : "");
}

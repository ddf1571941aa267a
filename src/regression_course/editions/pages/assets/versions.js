// Other numbers for the same page: a student's own, or new ones for practice.

import { all, fetched } from "./dom.js";

const blocks = all("[data-block]");
const original = blocks.map((block) => block.innerHTML);
const shown = [...original];

// Shows that set, where 0 is the page's own, and returns its tables.
export async function showVersion(page, number) {
  const version = number ? await (await fetched(page.versions[number - 1])).json() : { blocks: {}, tables: page.tables };
  blocks.forEach((block, rank) => {
    const html = version.blocks[block.dataset.block] ?? original[rank];
    if (html !== shown[rank]) block.innerHTML = shown[rank] = html;
  });
  return version.tables;
}

// As the notebook reads it, or "" if it holds what no identifier does.
export function identifierIn(typed) {
  const text = typed.normalize().replace(/\s+/g, " ").replace(/^[. ]+|[. ]+$/g, "");
  return /^[\w.+@ '/À-ÿ-]+$/.test(text) && /[^0 ]/.test(text) ? text : "";
}

// The same as `draw_number` in regression_tutor/personal.py.
export async function personalNumber(identifier, notebook, count) {
  const text = identifier.replaceAll(" ", "").toLowerCase().replaceAll("ß", "ss");
  const normalised = /^\d+$/.test(text) ? text.replace(/^0+/, "") : text;
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(`${notebook}\n${normalised}`));
  return 1 + Number(new DataView(digest).getBigUint64(0) % BigInt(count));
}

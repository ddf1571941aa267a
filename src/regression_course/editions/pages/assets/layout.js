// What only the browser can lay out: tables that are too wide for the screen, and the outline.

import { all, byId, element } from "./dom.js";

const FEWEST_COLUMNS = 4; // of a table that may be cut, its labels included

// A student might never see the columns off the screen. Each half starts with the labels.
function cutInTwo(frame) {
  const count = frame.querySelector("tr")?.cells.length;
  if (frame.scrollWidth <= frame.clientWidth + 1 || count < FEWEST_COLUMNS || frame.querySelector("[colspan], [rowspan]")) return;
  const middle = 1 + Math.ceil((count - 1) / 2);
  frame.classList.add("cut");
  const rest = frame.cloneNode(true);
  for (const row of all("tr", frame)) [...row.cells].slice(middle).forEach((cell) => cell.remove());
  for (const row of all("tr", rest)) [...row.cells].slice(1, middle).forEach((cell) => cell.remove());
  frame.after(rest);
  [frame, rest].forEach(cutInTwo);
}

export async function fitTables() {
  await document.fonts.ready;
  all(".scrolls").forEach(cutInTwo);
  // Only what still scrolls has to be within a keyboard's reach.
  for (const frame of all(".scrolls, .formulas, .printed")) {
    if (frame.clientWidth && frame.scrollWidth <= frame.clientWidth) frame.removeAttribute("tabindex");
  }
}

export function showOutline() {
  const links = all("#statement h2").map((heading, rank) => {
    heading.id = `part-${rank + 1}`;
    return element("a", { href: `#${heading.id}` }, ...heading.cloneNode(true).childNodes);
  });
  byId("outline").replaceChildren(...links);
}

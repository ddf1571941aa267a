// Small helpers. What a student typed enters a page only through `element`, and so stays text.

export const ROOT = new URL("..", import.meta.url);
export const byId = (id) => document.getElementById(id);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const pageData = () => JSON.parse(byId("data").textContent);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// For HTML that the build wrote.
export const built = (tag, html, className = "") => element(tag, { innerHTML: html, className });

export function say(place, state, ...content) {
  place.dataset.state = state;
  place.replaceChildren(...content);
}

export const sourceOf = (cell) => [cell.source].flat().join("");
// What a student may have changed in a notebook.
export const editableTexts = (cells) => cells.filter((cell) => cell.metadata.editable !== false).map(sourceOf).filter(Boolean);

export async function fetched(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address}: ${response.status}`);
  return response;
}

// Writes a page's answers into the cells of the handout's own notebook.

import { editableTexts } from "./dom.js";
import { quoted, readAnswer } from "./reading.js";

const IDENTIFIER = "identifiant";

export const readings = (work, record) =>
  Object.fromEntries(work.answers.map((answer) => [answer.name, readAnswer(answer, record.answers[answer.name])]));

export const holdsWork = (work, record) => Object.values(readings(work, record)).some(({ python }) => python);

// The text of each cell that holds an answer, by its id.
export function cellSources(work, record) {
  const read = readings(work, record);
  const sources = {};
  for (const { id, places } of work.cells.filter((cell) => cell.places.some(({ name }) => read[name].python))) {
    sources[id] = places.map(({ before, name, blank = "" }) => before + (read[name].python ?? blank)).join("");
  }
  if (work.is_personal && record.identifier) sources[IDENTIFIER] = `${IDENTIFIER} = ${quoted(record.identifier)}`;
  return sources;
}

// The answers also go in the metadata as they were typed, for another device to take them back.
export function writtenNotebook(handout, work, record) {
  const sources = cellSources(work, record);
  const written = {};
  const cells = handout.cells.flatMap((cell) => {
    if (!Object.hasOwn(sources, cell.id)) return [cell];
    const isBelow = work.cells.find(({ id }) => id === cell.id)?.is_below;
    const own = isBelow ? { id: `${cell.id.slice(-58)}-below`, cell_type: "markdown", metadata: {} } : cell;
    written[own.id] = sources[cell.id];
    return [...(isBelow ? [cell] : []), { ...own, source: sources[cell.id] }];
  });
  if (Object.keys(written).length < Object.keys(sources).length) throw new Error("The page and its notebook differ.");
  const { key, answers, identifier, data } = record;
  const page = { key, answers, identifier, data, texts: editableTexts(cells) };
  return { ...handout, cells, metadata: { ...handout.metadata, regcourse_page: page } };
}

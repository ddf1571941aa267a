// The student's files, which JupyterLite keeps in the browser's database.

const ROOT = new URL(".", import.meta.url).pathname;
const DATABASE = `JupyterLite Storage - ${ROOT}`;
export const ERASED = `${ROOT}:erased`; // The channel on which open tabs hear of it.

const outcome = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function withStores(mode, use) {
  const database = await outcome(indexedDB.open(DATABASE));
  try {
    const names = [...database.objectStoreNames];
    return names.includes("files") ? await use(database.transaction(names, mode)) : [];
  } finally {
    database.close();
  }
}

export async function savedFiles() {
  const saved = await withStores("readonly", (stores) => outcome(stores.objectStore("files").getAll()));
  return saved.filter((file) => file.type !== "directory");
}

export const isSaved = async (path) =>
  (await withStores("readonly", (stores) => outcome(stores.objectStore("files").count(path)))) === 1;

export async function forgetEverything() {
  new BroadcastChannel(ERASED).postMessage("erased");
  await withStores("readwrite", (stores) =>
    Promise.all([...stores.objectStoreNames].map((name) => outcome(stores.objectStore(name).clear()))),
  );
}

const utf8 = (text) => new TextEncoder().encode(text);

function bytesOf({ format, content }) {
  if (format === "base64") return Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
  return utf8(typeof content === "string" ? content : JSON.stringify(content, null, 1));
}

const text = (cell) => [cell.source].flat().join("").trim();
const titleOf = (cells) => cells.map((cell) => cell.cell_type === "markdown" && text(cell).match(/^# .*/m)?.[0]).find(Boolean);

function cellsOf(bytes) {
  try {
    return JSON.parse(new TextDecoder().decode(bytes)).cells.filter((cell) => cell?.source);
  } catch {
    return [];
  }
}

// Locked cells may be those of an earlier publication. In doubt, it is work.
function holdsWork(cells, handout) {
  const given = new Set(["", ...handout.cells.map(text)]);
  return cells.some((cell) => cell.metadata?.editable !== false && !given.has(text(cell)));
}

// The folder's files: by handout, the `copies` of it that hold work, whatever their names, and the `others`.
export async function notebookWork(folder, handouts) {
  const names = Object.keys(handouts);
  const work = { copies: Object.fromEntries(names.map((name) => [name, []])), others: [] };
  for (const saved of (await savedFiles()).filter(({ path }) => path.startsWith(`${folder}/`))) {
    const file = { path: saved.path, name: saved.name, modified: new Date(saved.last_modified), bytes: bytesOf(saved) };
    const cells = file.name.endsWith(".ipynb") ? cellsOf(file.bytes) : [];
    const alike = names.filter((name) => titleOf(cells) && titleOf(handouts[name].cells) === titleOf(cells));
    const exercise = alike.length === 1 ? alike[0] : names.find((name) => name === file.name);
    if (!exercise) work.others.push(file);
    else if (holdsWork(cells, handouts[exercise])) work.copies[exercise].push(file);
  }
  return work;
}

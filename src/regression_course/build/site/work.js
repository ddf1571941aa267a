// The student's files, which JupyterLite keeps in the browser's database, and the zip to hand in.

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

function crc32(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

// Little-endian numbers of two and of four bytes.
const short = (number) => [number & 255, (number >>> 8) & 255];
const long = (number) => [...short(number), ...short(number >>> 16)];

// One file, since a phone's browser refuses several downloads at once. Its entries are not compressed.
function zip(entries) {
  const [VERSION, UTF8_NAMES, STORED, FIRST_DAY] = [20, 0x800, 0, 0x21];
  const body = [];
  const index = [];
  let offset = 0;
  for (const [path, bytes] of entries) {
    const name = utf8(path);
    const header = [
      ...[VERSION, UTF8_NAMES, STORED, 0, FIRST_DAY].flatMap(short),
      ...[crc32(bytes), bytes.length, bytes.length].flatMap(long),
      ...[name.length, 0].flatMap(short),
    ];
    const local = Uint8Array.from([...utf8("PK\x03\x04"), ...header, ...name]);
    body.push(local, bytes);
    index.push(...utf8("PK\x01\x02"), ...short(VERSION), ...header, ...Array(10).fill(0), ...long(offset), ...name);
    offset += local.length + bytes.length;
  }
  const counts = [0, 0, entries.length, entries.length].flatMap(short);
  const end = [...utf8("PK\x05\x06"), ...counts, ...long(index.length), ...long(offset), ...short(0)];
  return new Blob([...body, Uint8Array.from(index), Uint8Array.from(end)], { type: "application/zip" });
}

// Downloads what is saved in the folder, and returns what to tell the student.
export async function download(folder) {
  const files = (await savedFiles()).filter((file) => file.path.startsWith(`${folder}/`));
  const notebooks = files.filter((file) => file.path.endsWith(".ipynb")).map((file) => file.name);
  if (!notebooks.length) return "Rien à télécharger : aucun de ces notebooks n'a été ouvert dans ce navigateur.";
  const link = document.createElement("a");
  link.href = URL.createObjectURL(zip(files.map((file) => [file.path, bytesOf(file)])));
  link.download = `${folder}-a-rendre.zip`;
  link.click();
  return `Il reste à déposer ${link.download} sur Moodle. Il contient : ${notebooks.join(", ")}.`;
}

export const FAILED = "Le téléchargement a échoué. Dans chaque notebook, utilisez le menu Fichier, puis Télécharger.";

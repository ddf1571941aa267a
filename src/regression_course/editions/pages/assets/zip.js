// Zips, as far as the pages need them: writing without compression, and reading notebooks back.

const utf8 = (text) => new TextEncoder().encode(text);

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
export function zip(entries) {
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

const [END_OF_INDEX, DEFLATED] = [0x06054b50, 8];
export const MOST_MEGABYTES = 50;

async function inflated(blob) {
  const reader = blob.stream().pipeThrough(new DecompressionStream("deflate-raw")).getReader();
  const chunks = [];
  for (let size = 0, read; !(read = await reader.read()).done; chunks.push(read.value)) {
    if ((size += read.value.length) > MOST_MEGABYTES * 1e6) throw new RangeError("Too large.");
  }
  return new Blob(chunks);
}

// The name and the text of each notebook. Throws if the file is no zip.
export async function notebooksIn(file) {
  const view = new DataView(await file.arrayBuffer());
  const [two, four] = [(at) => view.getUint16(at, true), (at) => view.getUint32(at, true)];
  let end = view.byteLength - 22;
  while (four(end) !== END_OF_INDEX) end--;
  const found = [];
  for (let left = two(end + 10), at = four(end + 16); left--; at += 46 + two(at + 28) + two(at + 30) + two(at + 32)) {
    const name = (await file.slice(at + 46, at + 46 + two(at + 28)).text()).split("/").pop();
    if (!name.endsWith(".ipynb") || name.startsWith("._")) continue;
    const local = four(at + 42);
    const start = local + 30 + two(local + 26) + two(local + 28);
    const stored = file.slice(start, start + four(at + 20));
    found.push([name, await (two(at + 10) === DEFLATED ? await inflated(stored) : stored).text()]);
  }
  return found;
}

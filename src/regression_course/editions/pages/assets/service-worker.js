// Gives the pages their files: from the network if it answers, so that a mended page shows at once.
// The build writes FOLDERS and NO_NETWORK above. A site has one worker, so JupyterLite's runs inside this one.

const ROOT = new URL(".", location.href);
const CACHE = `regcourse ${ROOT.pathname}`;
const PATIENCE = 3000; // milliseconds, when there is a copy to fall back on
const NAMED_AFTER_ITS_CONTENT = /\/[0-9a-f]{12}\.\w+$/;
const ALSO_OURS = /^([\w-]+\.(html|js|py)|files\/.+\.ipynb|static\/pyodide\/.+)$/;

const noNetwork = () => new Response(NO_NETWORK, { status: 503, headers: { "Content-Type": "text/html; charset=utf-8" } });

async function answer(event, address) {
  const cache = await caches.open(CACHE);
  const kept = await cache.match(address);
  if (kept && NAMED_AFTER_ITS_CONTENT.test(address)) return kept;
  const fresh = fetch(address, { cache: "no-cache" }).then(async (response) => {
    if (response.status >= 500 && kept) return kept;
    const plain = new Response(response.body, response); // A page may not come from a redirection.
    if (plain.ok) event.waitUntil(cache.put(address, plain.clone()).catch(() => {}));
    return plain;
  });
  if (!kept) return event.request.mode === "navigate" ? fresh.catch(noNetwork) : fresh;
  event.waitUntil(fresh.catch(() => {}));
  return Promise.race([fresh.catch(() => kept), new Promise((late) => setTimeout(late, PATIENCE, kept))]);
}

addEventListener("fetch", (event) => {
  const address = event.request.url.replace(/[?#].*/, "").replace(/\/$/, "/index.html");
  if (event.request.method !== "GET" || !address.startsWith(ROOT.href)) return;
  const path = decodeURIComponent(address.slice(ROOT.href.length));
  if (FOLDERS.some((folder) => path.startsWith(`${folder}/`)) || ALSO_OURS.test(path)) {
    event.stopImmediatePropagation();
    event.respondWith(answer(event, address));
  }
});

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

try {
  importScripts("lite-worker.js");
} catch {
  // The pages do without it.
}

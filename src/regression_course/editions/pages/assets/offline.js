// Keeps what a page needs, for the service worker to give when there is no network.

import { ROOT, all } from "./dom.js";

export const CACHE = `regcourse ${ROOT.pathname}`;

async function keep(addresses) {
  await navigator.serviceWorker.register(new URL("service-worker.js", ROOT));
  const cache = await caches.open(CACHE);
  // One at a time, so that the student's own requests go first. Most are in the browser's cache already.
  for (const address of new Set(addresses.map((each) => new URL(each, location.href).href))) {
    if (await cache.match(address)) continue;
    const response = await fetch(address, { cache: "force-cache" });
    if (!response.ok) throw new Error(address);
    await cache.put(address, new Response(await response.blob(), response));
  }
  await navigator.serviceWorker.ready;
}

const picturesShown = () =>
  all("img").map((image) => {
    const wide = image.parentNode.querySelector("source");
    return wide && matchMedia(wide.media).matches ? wide.srcset : image.src;
  });

const needsOf = (page, address) =>
  all("link[href], script[src]", page).map((tag) => new URL(tag.getAttribute("href") ?? tag.getAttribute("src"), address));

// This page, the `others` with their scripts, and more `files`. Resolves to whether all are kept.
export async function keepForOffline(others = [], files = []) {
  try {
    if (document.readyState !== "complete") await new Promise((loaded) => addEventListener("load", loaded));
    const own = location.pathname.replace(/\/$/, "/index.html");
    const pictures = picturesShown().filter((each) => new URL(each, location.href).origin === location.origin);
    await keep([own, ...needsOf(document, location.href), ...files, ...pictures, ...others]);
    for (const address of others.map((each) => new URL(each, location.href))) {
      const html = await (await caches.match(address, { cacheName: CACHE })).text();
      await keep(needsOf(new DOMParser().parseFromString(html, "text/html"), address));
    }
    return true;
  } catch {
    return false; // No network, no room, or a site that is not served over HTTPS.
  }
}

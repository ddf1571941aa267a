// The first page: what is done, and the work that is kept as notebooks.

import { gettext, ngettext } from "../messages.js";
import { forgetEverything, savedFiles } from "../work.js";
import { all, byId, element } from "./dom.js";
import { keepForOffline } from "./offline.js";
import { offerToResume } from "./resuming.js";
import { forgetAnswers, read, warnOfErasure, whenChangedElsewhere } from "./store.js";

function showProgress() {
  for (const link of all(".steps .entry")) {
    const { done, total } = read(link.id);
    link.querySelector(".done")?.remove();
    if (!done) continue;
    if (!link.querySelector(".graded")) {
      link.append(element("span", { className: `done score ${done >= total ? "all" : ""}` }, `${done} / ${total}`));
      continue;
    }
    // In words, or it would be taken for a mark.
    const words = total
      ? ngettext("{count} answer given, of {total}", "{count} answers given, of {total}", done, { total })
      : gettext("Begun");
    link.append(element("span", { className: "done note" }, words));
  }
  const latest = byId(read("").latest);
  byId("latest").hidden = !latest;
  if (latest) {
    const name = (latest.querySelector("b") ?? latest.querySelector(".name")).textContent;
    Object.assign(byId("latest").firstChild, { href: latest.href, textContent: gettext("Resume: {name}", { name }) });
  }
}

// Also those that the student renamed, or that the site no longer has.
async function showNotebooks() {
  const paths = (await savedFiles()).map(({ path }) => path).filter((path) => path.endsWith(".ipynb"));
  const link = (path) => element("a", { href: `notebooks/index.html?path=${encodeURIComponent(path)}` }, path);
  byId("notebooks").querySelector("ul").replaceChildren(...paths.map((path) => element("li", {}, link(path))));
  byId("notebooks").hidden = !paths.length;
  for (const entry of all("[data-path]").filter((each) => paths.includes(each.dataset.path))) {
    if (!entry.querySelector(".opened")) {
      entry.querySelector(".tags").append(element("span", { className: "tag opened" }, gettext("opened as a notebook")));
    }
  }
}

byId("forget").onclick = async () => {
  if (!confirm(gettext("Erase all your answers from this browser? What has not been downloaded will be lost."))) return;
  forgetAnswers();
  await forgetEverything();
  location.reload();
};

const show = () => (showProgress(), showNotebooks());
whenChangedElsewhere(show);
offerToResume(show);
show();
warnOfErasure();
keepForOffline();

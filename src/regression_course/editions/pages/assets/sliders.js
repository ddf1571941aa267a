// Moves between the frames of a figure, each fetched when it is first needed.

import { gettext } from "../messages.js";
import { all, fetched } from "./dom.js";

const frames = new Map();

async function frame(address) {
  if (!frames.has(address)) {
    const svg = await (await fetched(address)).text();
    const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
    const source = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    frames.set(address, { source, description: parsed.querySelector("title").textContent });
  }
  return frames.get(address);
}

// One request at a time: while a finger drags, the frames that it has already left are never fetched.
async function move(figure) {
  const sliders = all("input", figure);
  const wanted = () =>
    figure.dataset.frames.split(" ")[sliders.reduce((place, { max, value }) => place * (+max + 1) + +value, 0)];
  const [image, status] = [figure.querySelector("img"), figure.querySelector(".note")];
  if (figure.classList.contains("loading")) return;
  figure.classList.add("loading");
  try {
    for (let shown; shown !== wanted(); ) {
      const { source, description } = await frame((shown = wanted()));
      Object.assign(image, { src: source, alt: description });
      for (const slider of sliders) slider.setAttribute("aria-valuetext", description);
    }
    status.textContent = "";
  } catch {
    status.textContent = gettext("This position has not been downloaded yet: it needs the network.");
  }
  figure.classList.remove("loading");
}

export function startSliders() {
  addEventListener("input", ({ target }) => target.closest(".sliders") && move(target.closest(".sliders")));
}

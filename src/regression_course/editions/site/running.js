// Runs a notebook's cells by one rule: a cell runs after all those above it, as they now stand.

const isCode = (cell) => cell.model?.type === "code";
const sourceOf = (cell) => cell.model.sharedModel.getSource();
const isPicture = (output) => Object.keys(output.data ?? {}).some((kind) => kind.startsWith("image/"));

export class Runner {
  #done = new WeakMap(); // By cell: its source when this Python last ran it, and whether it failed.
  #restarts = 0;

  // `published` promises the site's own version of the notebook.
  constructor(panel, published) {
    this.panel = panel;
    this.published = published;
    panel.sessionContext.kernelChanged.connect(() => this.forget());
    panel.sessionContext.statusChanged.connect((_, status) => {
      if (status.endsWith("restarting")) this.forget();
    });
  }

  forget() {
    this.#done = new WeakMap();
    this.#restarts++;
  }

  // Jupyter's own commands stop at an error, blank what follows, and take the cursor from a student who types.
  async #execute(cell) {
    const [source, done] = [sourceOf(cell), this.#done];
    const reply = await cell.constructor.execute(cell, this.panel.sessionContext).catch(() => {});
    const failed = source.trim() !== "" && reply?.content.status !== "ok";
    const replacement = reply?.content.payload?.find((each) => each.source === "set_next_input" && each.replace);
    if (replacement) cell.model.sharedModel.setSource(replacement.text);
    done.set(cell, { source: replacement?.text ?? source, failed });
    await this.restoreFigures([cell]);
    return failed;
  }

  // Gives the cells that failed. A cell that failed is tried again, since the network may have come back.
  async runDownTo(last, everything) {
    const [cells, restarts, failures] = [[...this.panel.content.widgets], this.#restarts, []];
    let isStale = everything;
    for (const cell of cells.slice(0, cells.indexOf(last) + 1)) {
      if (restarts !== this.#restarts) return [];
      if (!isCode(cell)) continue;
      const before = this.#done.get(cell);
      isStale ||= before?.source !== sourceOf(cell) || cell === last;
      if (!isStale && !before.failed) continue;
      if (await this.#execute(cell)) failures.push(cell);
      else isStale = true;
    }
    return restarts === this.#restarts ? failures : [];
  }

  // A lesson comes with its figures. Without matplotlib, running their cells would erase them.
  async restoreFigures(cells = this.panel.content.widgets) {
    const published = (await this.published).cells;
    for (const cell of cells.filter(isCode)) {
      const original = published.find((each) => [each.source].flat().join("") === sourceOf(cell));
      if (cell.model.outputs.toJSON().some(isPicture)) continue;
      for (const picture of original?.outputs?.filter(isPicture) ?? []) cell.model.outputs.add(picture);
    }
  }
}

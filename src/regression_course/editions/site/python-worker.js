// Loads Pyodide and the handout's notebook, and leaves the rest to trying.py.

async function fetched(path) {
  const response = await fetch(new URL(path, import.meta.url));
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response.text();
}

// Pyodide goes on without a library that it could not fetch.
const strictly = async (load) => {
  const errors = [];
  await load({ errorCallback: (error) => errors.push(error), messageCallback: () => {} });
  if (errors.length) throw new Error(errors.join("\n"));
};

async function start(address) {
  postMessage({ step: "starting" });
  const { loadPyodide } = await import(new URL(address, import.meta.url));
  const [python, source] = await Promise.all([loadPyodide(), fetched("trying.py")]);
  await strictly((options) => python.loadPackage(["numpy", "ipython"], options));
  python.FS.writeFile("/tmp/trying.py", source);
  return [python, python.runPython("import runpy; runpy.run_path('/tmp/trying.py')['attempt']")];
}

let started;
const notebooks = {};

async function tryAnswer({ pyodide, notebook, ...request }) {
  const [python, attempt] = await (started ??= start(pyodide));
  notebooks[notebook] ??= await fetched(`files/${notebook.split("/").map(encodeURIComponent).join("/")}`);
  const loaded = [];
  for (;;) {
    postMessage({ step: "running" });
    const result = JSON.parse(attempt(notebook, notebooks[notebook], JSON.stringify({ ...request, loaded })));
    if (!result.libraries) return result;
    const known = Object.values(python.lockfile.packages).flatMap((each) => each.imports);
    const libraries = result.libraries.filter((name) => known.includes(name));
    if (libraries.length) postMessage({ step: "loading", libraries });
    const imports = libraries.map((name) => `import ${name}`).join("\n");
    await strictly((options) => python.loadPackagesFromImports(imports, options));
    loaded.push(...result.libraries);
  }
}

onmessage = async ({ data }) => postMessage(await tryAnswer(data).catch((error) => (console.error(error), {})));
// Pyodide does not pass every failed download on to its caller.
onunhandledrejection = () => postMessage({});

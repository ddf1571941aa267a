// The student's guide.

import { all } from "./dom.js";
import { fitTables } from "./layout.js";
import { keepForOffline } from "./offline.js";

for (const heading of all("h2")) heading.id = heading.textContent.toLowerCase().replaceAll(" ", "-");
fitTables();
keepForOffline(["index.html"]);

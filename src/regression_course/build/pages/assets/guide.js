// The student's guide.

import { fitTables } from "./layout.js";
import { keepForOffline } from "./offline.js";

fitTables();
keepForOffline(["index.html"]);

// naim.yaml's JSON Schema, for editors.
import { writeFileSync } from "node:fs";
import { configSchema } from "../dist/lib/config/schema.js";

writeFileSync("dist/naim.schema.json", `${JSON.stringify(configSchema, null, 2)}\n`);

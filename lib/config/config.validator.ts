// The build replaces this module with the code that Ajv generates for it: see scripts/precompile.mjs.
import { Ajv } from "ajv";
import { configSchema } from "./schema.js";

export const validate = new Ajv({
  allErrors: true,
  verbose: true,
  allowUnionTypes: true,
  useDefaults: true,
  code: { source: true, esm: true },
}).compile(configSchema);

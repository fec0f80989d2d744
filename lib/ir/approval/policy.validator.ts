// The build replaces this module with the code that Ajv generates for it: see scripts/precompile.mjs.
import { Ajv } from "ajv";
import { policySchema } from "./policy-schema.js";

export const validate = new Ajv({ allErrors: true, code: { source: true, esm: true } }).compile(policySchema);

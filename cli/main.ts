#!/usr/bin/env node
import envPaths from "env-paths";

// Not in Node's default place, which is under the temporary folder where other users can write.
process.getBuiltinModule("node:module").enableCompileCache(`${envPaths("naim", { suffix: "" }).cache}/compiled`);
await import("./program.js");

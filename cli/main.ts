#!/usr/bin/env node
import { enableCompileCache } from "node:module";
import { isAbsolute, join } from "node:path";
import envPaths from "env-paths";

// Not Node's default place, where other users can write, nor the current folder, which an empty HOME would give.
const { cache } = envPaths("naim", { suffix: "" });
if (isAbsolute(cache)) enableCompileCache(join(cache, "compiled"));
await import("./program.js");

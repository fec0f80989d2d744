// Loading Ajv and compiling a schema takes longer than all the rest of a short command. So after tsc, each
// dist/**/*.validator.js is replaced by the code that Ajv generates for it. Such a module exports only `validate`,
// compiled with the option `code: { source: true, esm: true }`, and behaves the same before and after.
import { readdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Ajv } from "ajv";
import standaloneCode from "ajv/dist/standalone/index.js";

const dist = process.argv[2] ?? "dist";

for (const name of readdirSync(dist, { recursive: true })) {
  if (!name.endsWith(".validator.js")) continue;
  const file = resolve(dist, name);
  const { validate } = await import(pathToFileURL(file).href);
  if (!validate.source) continue;
  const code = standaloneCode(new Ajv({ code: { source: true, esm: true } }), validate);
  writeFileSync(file, withImports(compiledAtOnce(code)));
}

/** V8 compiles a function in parentheses with its module, and only then does the compile cache keep it. */
function compiledAtOnce(code) {
  const [, exports, data, name, rest] =
    /^"use strict";(export .*?default \w+;)(.*?)function (validate\d+)(\(.*)$/s.exec(code);
  return `${data}const ${name} = (function ${name}${rest});${exports}`;
}

/** Ajv loads its helpers with `require`, even in an ES module. */
function withImports(code) {
  const imports = new Set();
  const body = code.replaceAll(/require\("ajv\/dist\/runtime\/(\w+)"\)/g, (_, helper) => {
    imports.add(`import ajv_${helper} from "ajv/dist/runtime/${helper}.js";\n`);
    return `ajv_${helper}`;
  });
  return [...imports, body].join("");
}

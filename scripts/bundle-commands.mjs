// Editors, hooks and scripts run these commands often, and most of their time would go on finding and linking some 500
// modules. So after tsc, each one's module is replaced by one that holds all that it imports at its start.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { build } from "esbuild";

const BUNDLES = ["main", "program", ...["validate", "run", "list", "control"].map((name) => `transactions/${name}`)];
/** Other packages are loaded from node_modules. */
const INSIDE =
  /^([./]|ajv\/dist\/runtime\/|(commander|env-paths|fastest-levenshtein|is-safe-filename|kysely|picocolors|yaml)$)/;

/** Errors are told apart by their class, so there must be only one of it. */
const SHARED = resolve("dist/lib/config/user-error.js");

/** To import a built-in module loads all that it offers, and most runs use none of it. */
function onFirstUse(name) {
  if (name === "node:process") return "module.exports = process;";
  return `for (const key of ${JSON.stringify(Object.keys(process.getBuiltinModule(name)))})
    Object.defineProperty(exports, key, { enumerable: true, get: () => process.getBuiltinModule("${name}")[key] });`;
}

function inPlace(bundle) {
  const fromBundle = (file) => `./${relative(dirname(bundle), file)}`;
  return {
    name: "in-place",
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /./ }, ({ path, kind, resolveDir }) => {
        const file = resolve(resolveDir, path);
        if (path.startsWith(".") && (kind === "dynamic-import" || file === SHARED))
          return { path: fromBundle(file), external: true };
        if (path.startsWith("node:") && kind === "import-statement") return { path, namespace: "built-in" };
        return INSIDE.test(path) ? undefined : { path, external: true };
      });
      onLoad({ filter: /./, namespace: "built-in" }, ({ path }) => ({ contents: onFirstUse(path) }));
      // Each of our modules must still find the files beside it.
      onLoad({ filter: /\.js$/ }, ({ path }) => {
        if (!path.startsWith(resolve("dist"))) return undefined;
        const contents = readFileSync(path, "utf8")
          .replaceAll('createRequire(import.meta.url)("yaml")', 'require("yaml")')
          .replaceAll("import.meta.url", `new URL(${JSON.stringify(fromBundle(path))}, import.meta.url).href`);
        return { contents };
      });
    },
  };
}

function licences({ inputs }) {
  const folders = new Set(Object.keys(inputs).flatMap((file) => /^.*node_modules\/[^/]+/.exec(file) ?? []));
  const texts = Array.from(folders, (folder) => {
    const name = readdirSync(folder).find((each) => /^license/i.test(each));
    return `${basename(folder)}\n\n${readFileSync(`${folder}/${name}`, "utf8")}\n`;
  });
  return texts.join("");
}

for (const name of BUNDLES) {
  const file = resolve(`dist/cli/${name}.js`);
  const { metafile } = await build({
    entryPoints: [file],
    outfile: file,
    allowOverwrite: true,
    bundle: true,
    minifyWhitespace: true,
    lineLimit: 200,
    format: "esm",
    platform: "node",
    plugins: [inPlace(file)],
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    metafile: true,
    logLevel: "error",
  });
  // Not in the bundle, where one letter outside ASCII would double its size in memory.
  writeFileSync(`${file}.LICENSE.txt`, licences(metafile));
}

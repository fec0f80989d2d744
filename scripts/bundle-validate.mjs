// Editors and hooks run `naim validate` on every save, and most of its time would go on finding and linking some 500
// modules. So after tsc, its module is replaced by one that holds all that it imports at its start.
import { readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { build } from "esbuild";

const FILE = resolve("dist/cli/transactions/validate.js");
const PACKAGES = ["kysely", "yaml"];

const fromBundle = (file) => `./${relative(dirname(FILE), file)}`;

const plugin = {
  name: "in-place",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /./ }, ({ path, kind, resolveDir }) => {
      if (kind === "dynamic-import" && path.startsWith("."))
        return { path: fromBundle(resolve(resolveDir, path)), external: true };
      return /^[./]/.test(path) || PACKAGES.includes(path) ? undefined : { path, external: true };
    });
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

const licence = (name) => `/* ${name}\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}*/`;

await build({
  entryPoints: [FILE],
  outfile: FILE,
  allowOverwrite: true,
  bundle: true,
  minifyWhitespace: true,
  lineLimit: 200,
  format: "esm",
  platform: "node",
  plugins: [plugin],
  banner: {
    js: 'import { createRequire as requireAt } from "node:module"; const require = requireAt(import.meta.url);',
  },
  footer: { js: PACKAGES.map(licence).join("\n") },
  logLevel: "error",
});

// Gets a clone ready to run: packages, the build and the temporal program. Each step is skipped if it is up to date.
// It may import only Node's own modules, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";

const INSTALLED = "node_modules/.package-lock.json";
const BUILT = "dist/.built";

const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));
const say = (line) => console.error(`setup: ${line}`);

function fail(message) {
  say(message);
  process.exit(1);
}

function npm(words, nextStep) {
  const { status, error } = spawnSync("npm", words, {
    stdio: ["ignore", 2, 2],
    env: { ...process.env, NAIM_SETUP: "1" },
  });
  if (status !== 0) fail(`"npm ${words.join(" ")}" failed${error ? `: ${error.message}` : ""}. ${nextStep}`);
}

function checkNode() {
  const wanted = readJson("package.json").engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(wanted, "en", { numeric: true }) >= 0) return;
  fail(`naim needs Node ${wanted} or later, and this is ${process.versions.node}. Install a newer Node.`);
}

function hasPackages() {
  if (!existsSync(INSTALLED)) return false;
  const installed = readJson(INSTALLED).packages;
  return Object.entries(readJson("package-lock.json").packages).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

function installPackages() {
  say("installing packages");
  // `npm ci` begins by deleting node_modules, which a running engine may be using.
  const command = existsSync(INSTALLED) ? ["install", "--no-save"] : ["ci"];
  npm(
    [...command, "--include=dev", "--global=false", "--no-audit", "--no-fund"],
    "Check that npm can reach its registry.",
  );
}

/** The names, sizes and times of all that the build reads. */
function buildInputs() {
  const folders = [...readJson("tsconfig.json").include, "scripts"].filter((folder) => existsSync(folder));
  const sources = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
  );
  return ["package.json", "package-lock.json", "tsconfig.json", ...sources.sort()]
    .map((file) => {
      const { size, mtimeMs } = statSync(file, { throwIfNoEntry: false }) ?? {};
      return `${file} ${size} ${mtimeMs}\n`;
    })
    .join("");
}

function build() {
  const inputs = buildInputs();
  if (existsSync(BUILT) && readFileSync(BUILT, "utf8") === inputs) return;
  say("building");
  npm(["run", "--silent", "build"], "Fix the errors above.");
  writeFileSync(BUILT, inputs);
}

/** npm runs "prepare" for a package that it packs, links or takes from git, but also after a plain install here. */
function isPackaging() {
  const { NAIM_SETUP, INIT_CWD = "", npm_command, npm_config_global } = process.env;
  const isPlainInstall = ["ci", "install"].includes(npm_command) && (INIT_CWD + sep).startsWith(process.cwd() + sep);
  return !NAIM_SETUP && (!isPlainInstall || npm_config_global === "true");
}

const forPackage = process.argv.includes("--package");
if (forPackage && !isPackaging()) process.exit();
checkNode();
if (!hasPackages()) installPackages();
build();
if (forPackage) process.exit();
const { ensureTemporalProgram } = await import("../dist/lib/engine/program.js");
await ensureTemporalProgram(undefined, say).catch((error) => fail(error.message));

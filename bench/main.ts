// npm run bench -- [PART...] [--yang FOLDER]...
// Times the built product beside its peers, with default settings unless a part says otherwise, and prints a table.
import { cpus } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { fleet } from "./fleet.js";
import { requests, store } from "./growth.js";
import { checkData, imports, views } from "./models.js";
import { narrow } from "./narrow.js";
import { netconfd } from "./netconfd.js";
import { Stand } from "./stand.js";
import { startUp } from "./start-up.js";
import { memory, throughput } from "./throughput.js";

type Part = (stand: Stand, yangFolders: readonly string[]) => Promise<void>;

const USUAL: Record<string, Part> = {
  netconfd,
  fleet,
  narrow,
  throughput,
  "check-data": checkData,
  imports,
  views,
  "start-up": startUp,
  requests,
};
/** These take minutes, and run only when named. */
const PARTS: Record<string, Part> = { ...USUAL, store, memory };

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { yang: { type: "string", multiple: true, default: [] } },
});
const folders = values.yang.map((folder) => resolve(folder));
const unknown = positionals.find((name) => !PARTS[name]);
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.versions.node}\n`);
console.log("| Work | naim | Beside | Target |\n| --- | --- | --- | --- |");
for (const name of positionals.length > 0 ? positionals : Object.keys(USUAL)) {
  const stand = new Stand();
  stand.configure({});
  // The engine and the devices would outlive this process.
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.removeAllListeners(signal).on(signal, () => void stand.close().finally(() => process.exit(1)));
  }
  try {
    await PARTS[name]?.(stand, folders);
  } finally {
    await stand.close();
  }
}
if (values.yang.length === 0)
  console.error("\nImports and views are timed on the sets that you name with --yang FOLDER.");

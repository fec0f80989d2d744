// npm run differential -- YANG_DIR [--cases 2500] [--seed 1]
import { parseArgs } from "node:util";
import { compareWithYanglint } from "./compare.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { cases: { type: "string", default: "2500" }, seed: { type: "string", default: "1" } },
});
const [folder, cases, seed] = [positionals[0], Number(values.cases), Number(values.seed)];
if (!folder || !(cases > 0) || !Number.isInteger(seed)) {
  console.error("Usage: npm run differential -- YANG_DIR [--cases 2500] [--seed 1]");
  process.exit(2);
}

const { agreed, undecided, disagreements } = compareWithYanglint(folder, cases, seed);
const open = disagreements.filter(({ ruling }) => !ruling);
for (const { config, naim = "valid", yanglint = "valid" } of open) {
  console.log(`naim:     ${naim}\nyanglint: ${yanglint}\n${JSON.stringify(config)}\n`);
}
console.log(`${cases} cases, seed ${seed}. Agreed:`, agreed);
if (undecided > 0) console.log(`${undecided} on which yanglint crashed or gave no verdict`);
for (const ruling of new Set(disagreements.flatMap(({ ruling }) => ruling ?? []))) {
  console.log(`${disagreements.filter((each) => each.ruling === ruling).length} decided for naim: ${ruling}`);
}
console.log(`${open.length} open disagreements`);
process.exitCode = open.length > 0 ? 1 : 0;

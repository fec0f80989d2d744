// A worker that speaks the supervisor's protocol and does as the file "mode" beside the configuration says.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

function mode() {
  try {
    return readFileSync(join(dirname(process.env.NAIM_CONFIG), "mode"), "utf8");
  } catch {
    return "idle";
  }
}

if (mode() === "broken") throw new Error("the store is damaged");
console.log(`serving ${process.env.NAIM_CONFIG} at ${process.env.NAIM_TEMPORAL_ADDRESS}`);
process.on("disconnect", () => process.exit());
process.send({});
setInterval(() => {
  while (mode() === "computing");
  process.send(mode());
}, 200);

import type { Command } from "commander";
import { lazily } from "../lazily.js";
import { withExamples } from "../usage.js";

export function register(program: Command): void {
  withExamples(program.command("demo"), "naim demo", "naim demo --keep")
    .description("show the whole product on three simulated routers")
    .option("--keep", "stay up afterwards, for Temporal's UI and your own agent")
    .action(lazily(async () => (await import("../demo/demo.js")).demo));
}

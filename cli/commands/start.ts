import type { Command } from "commander";
import { lazily } from "../lazily.js";
import { withExamples } from "../usage.js";
import { withLoginOptions } from "./login-options.js";

export function register(program: Command): void {
  withExamples(program.command("demo"), "naim demo", "naim demo --keep")
    .description("show the whole product on three simulated routers")
    .option("--keep", "stay up afterwards, for Temporal's UI and your own agent")
    .action(lazily(async () => (await import("../demo/demo.js")).demo));
  withLoginOptions(
    withExamples(program.command("init"), "naim init", "naim init --username admin --key-file ~/.ssh/id_ed25519"),
  )
    .description("write a first naim.yaml, and print what MCP hosts need")
    .option("-y, --yes", "ask nothing")
    .action(lazily(async () => (await import("../setup/init.js")).init));
}

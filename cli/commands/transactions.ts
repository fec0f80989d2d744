import { type Command, Option } from "commander";
import { lazily } from "../lazily.js";
import { wholeNumber, withExamples } from "../usage.js";

const FILE = "Operation IR in JSON or YAML, or - for standard input";
const ID = 'a transaction\'s id, as "naim list" shows it';
const YES = ["-y, --yes", "do not ask first"] as const;

export function register(program: Command): void {
  registerRequests(program);
  registerReports(program);
  registerControls(program);
}

function registerRequests(program: Command): void {
  withExamples(program.command("validate"), "naim validate change.yaml", "naim validate --json - < change.json")
    .description("check a request against the devices' models")
    .argument("<file>", FILE)
    .option("--check-preconditions", "also read the devices")
    .action(lazily(async () => (await import("../transactions/validate.js")).validate));
  withExamples(
    program.command("run"),
    "naim run change.yaml                   # show the delta, ask, apply",
    "naim run change.yaml --dry-run --wire  # write nothing; show the exact messages",
    "naim run change.yaml --yes --json      # in a script",
  )
    .summary("carry out a request on all its devices, or on none")
    .description("Carry out a request on all its devices, or on none. On a terminal, show the delta and ask first.")
    .argument("<file>", FILE)
    .option("--dry-run", "read the devices and show what would change")
    .option("--wire", "also show the exact messages")
    .option(...YES)
    .action(lazily(async () => (await import("../transactions/run.js")).run));
}

function registerReports(program: Command): void {
  withExamples(program.command("list"), "naim list", "naim list --status awaiting_approval")
    .description("list transactions, the newest first")
    .option("--status <status>", "only those with this status")
    .option("-n, --limit <count>", "how many", wholeNumber, 20)
    .action(lazily(async () => (await import("../transactions/list.js")).list));
  withExamples(program.command("show"), "naim show mtu-change", "naim show --wait mtu-change")
    .description("show a transaction's report")
    .argument("<id>", ID)
    .option("--wait", "follow it until it ends or needs a person; exit with 0 only on success")
    .action(lazily(async () => (await import("../transactions/list.js")).show));
  withExamples(
    program.command("history"),
    "naim history edge1",
    `naim history edge1 "/interfaces/interface[name='eth0']/mtu"`,
  )
    .description("show what naim has changed on a device, the newest first")
    .argument("<device>")
    .argument("[path]", "only changes at or below this path; lists may be left without keys")
    .option("-n, --limit <count>", "how many", wholeNumber, 20)
    .action(lazily(async () => (await import("../transactions/history.js")).history));
}

function registerControls(program: Command): void {
  const control = (name: keyof typeof import("../transactions/control.js"), description: string): Command =>
    withExamples(program.command(name), `naim ${name} mtu-change`, `naim ${name} mtu-change --yes --json`)
      .description(description)
      .argument("<id>", ID)
      .option(...YES)
      .action(lazily(async () => (await import("../transactions/control.js"))[name]));
  control("approve", "let a transaction that waits for a person go on");
  control("reject", "refuse a transaction that waits for a person");
  control("cancel", "stop a transaction, and undo what it has done");
  control("undo", "take a transaction back, unless its data has changed since");
  control("resolve", "settle a transaction that needs attention")
    .addOption(new Option("--recheck", "read the devices again (the default)").conflicts(["retry", "accept"]))
    .addOption(new Option("--retry", "try the undo again").conflicts("accept"))
    .option("--accept", "leave the devices as they are, and open them to other changes");
}

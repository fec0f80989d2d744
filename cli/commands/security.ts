import { type Command, InvalidArgumentError, Option } from "commander";
import { AUDIT_KINDS } from "../../lib/ir/audit-event.js";
import { lazily } from "../lazily.js";

const actions = (): Promise<typeof import("../security/actions.js")> => import("../security/actions.js");

function time(text: string): number {
  const parsed = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : NaN;
  if (Number.isNaN(parsed)) throw new InvalidArgumentError("Write it as 2030-01-31 or 2030-01-31T22:00:00Z.");
  return parsed;
}

export function register(program: Command): void {
  const audit = program
    .command("audit")
    .description("read the audit trail; with --json, export it as JSON Lines")
    .option("--transaction <id>", "only this transaction's entries")
    .option("--device <name>", "only entries that concern this device")
    .option("--principal <name>", "only this caller's entries")
    .addOption(new Option("--kind <kind>", "only entries of this kind").choices(AUDIT_KINDS))
    .option("--since <time>", "from this time on", time)
    .option("--until <time>", "up to this time", time)
    .addHelpText("after", "\nExample:\n  naim audit --device r1 --since 2030-01-31 --json > r1.jsonl")
    .action(lazily(async () => (await actions()).showAudit));
  audit
    .command("verify")
    .description("check that no entry was changed or removed")
    .option("--anchor <mac>", "a MAC from an earlier check, which must still be in the trail")
    .action(lazily(async () => (await actions()).verifyAudit));

  program
    .command("freeze")
    .description("stop all new writes at once")
    .argument("[reason]", "for the audit trail", "")
    .action(lazily(async () => (await actions()).freeze));
  program
    .command("unfreeze")
    .description("allow writes again")
    .action(lazily(async () => (await actions()).unfreeze));

  const secret = program
    .command("secret")
    .description('values that an agent can set, as {"$secret": NAME}, without seeing them');
  secret
    .command("set")
    .description("store a secret, typed or piped in")
    .argument("<name>")
    .action(lazily(async () => (await actions()).setSecret));
  secret
    .command("list")
    .description("name the stored secrets")
    .action(lazily(async () => (await actions()).listSecrets));
  secret
    .command("remove")
    .description("forget a secret")
    .argument("<name>")
    .action(lazily(async () => (await actions()).removeSecret));

  const key = program.command("key").description("the key that seals the store");
  key
    .command("rotate")
    .description("seal everything again under a new key")
    .action(lazily(async () => (await actions()).rotateKey));

  program
    .command("approver")
    .description("make your approver's key, and print its line for naim.yaml")
    .argument("<name>")
    .action(lazily(async () => (await actions()).approver));
}

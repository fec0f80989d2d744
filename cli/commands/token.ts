import type { Command } from "commander";
import { UsageError } from "../../lib/config/user-error.js";
import { globalOptions, print } from "../output.js";
import { collect, withExamples } from "../usage.js";

async function makeToken(principal: string, options: { role?: string[] }, command: Command): Promise<void> {
  const [{ findConfig, loadConfig }, { name }, { hashOf, newToken }, { stringify }] = await Promise.all([
    import("../../lib/config/config.js"),
    import("../../lib/config/schema-parts.js"),
    import("../../mcp-server/http/tokens.js"),
    import("yaml"),
  ]);
  if (!new RegExp(name.pattern).test(principal)) throw new UsageError(`A principal's name has ${name.description}.`);
  const { config, json } = globalOptions(command);
  const file = findConfig(config);
  const known = new Map(Object.entries(file ? loadConfig(file).access.principals : {})).get(principal);
  const token = newToken();
  const token_sha256 = hashOf(token).toString("hex");
  // Its earlier tokens stay, so that hosts can move over one at a time.
  const entry = {
    roles: options.role ?? known?.roles ?? ["writer"],
    token_sha256: [...(known?.token_sha256 ?? []), token_sha256],
  };
  const yaml = stringify({ access: { principals: { [principal]: entry } } });
  print(json, { principal, token, token_sha256, yaml }, () =>
    [
      'Have the MCP host send this token as "Authorization: Bearer TOKEN". naim keeps no copy of it.',
      token,
      `Merge these lines into ${file ?? "naim.yaml"}. A running server takes them up at once.`,
      yaml.trimEnd(),
    ].join("\n\n"),
  );
}

export function register(program: Command): void {
  withExamples(program.command("token <principal>"), "naim token assistant", "naim token dashboard --role reader")
    .description("make an API token for naim serve --http, and print the lines for naim.yaml")
    .option("--role <name>", "its roles (default: those it has, or writer)", collect)
    .action(makeToken);
}

// The SDK's client on the built server. It checks every result against the tool's output schema.
import { Client, type ClientOptions, type RequestOptions, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BIN } from "../support/rig.js";

export async function connect(transport: Transport, options?: ClientOptions) {
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(transport);
  await client.listTools();
  const raw = async (name: string, args: Record<string, unknown> = {}, options?: RequestOptions) => {
    const { structuredContent, content, isError } = (await client.callTool({ name, arguments: args }, options)) as any;
    return { data: structuredContent, text: content[0].text as string, isError: isError === true };
  };
  const call = async (name: string, args?: Record<string, unknown>) => (await raw(name, args)).data;
  return {
    client,
    raw,
    call,
    execute: (operation_ir: unknown) => call("execute_operation_ir", { operation_ir, wait_seconds: 55 }),
    validate: (operation_ir: unknown) => call("validate_operation_ir", { operation_ir }),
    dryRun: (operation_ir: unknown) => call("dry_run_operation_ir", { operation_ir }),
    read: async (uri: string) => ((await client.readResource({ uri })).contents[0] as { text: string }).text,
  };
}

export type Host = Awaited<ReturnType<typeof connect>>;

export const overStdio = (file: string, options?: ClientOptions) =>
  connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [BIN, "serve", "--config", file],
      env: process.env as any,
      stderr: "ignore",
    }),
    options,
  );

/** Puts pages together again, as docs/mcp.md says. */
export function joinPages(pages: readonly { content: any; continues?: string }[]) {
  const join = (whole: any, part: any, path: string[]): any => {
    if (typeof whole === "string") return whole + part;
    const [next, ...rest] = path;
    if (Array.isArray(whole))
      return next === undefined
        ? [...whole, ...part]
        : [...whole.slice(0, -1), join(whole.at(-1), part[0], rest), ...part.slice(1)];
    return { ...whole, ...part, ...(next !== undefined && { [next]: join(whole[next], part[next], rest) }) };
  };
  const tokens = (pointer = "") =>
    pointer
      .split("/")
      .slice(1)
      .map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));
  return pages.reduce((whole, { content, continues }) => join(whole, content, tokens(continues)), {});
}

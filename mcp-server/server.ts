// The MCP server for one caller. It keeps no session state, and never touches a device.
import { ProtocolError, ProtocolErrorCode, Server, type Tool } from "@modelcontextprotocol/server";
import type { Client } from "../lib/client/client.js";
import { isExposed } from "../lib/config/user-error.js";
import { VERSION } from "../lib/config/version.js";
import type { Caller } from "../lib/ir/access/caller.js";
import { explainFailure } from "./failures.js";
import { INSTRUCTIONS } from "./instructions.js";
import { getPrompt, listPrompts } from "./prompts.js";
import { complete, listResources, readResource, TEMPLATES } from "./resources.js";
import type { Service } from "./service.js";
import { callTool } from "./tools/call.js";
import { type ToolDefinition, TOOLS } from "./tools/tools.js";

const OPTIONS = {
  capabilities: { tools: {}, resources: {}, prompts: {}, completions: {} },
  instructions: INSTRUCTIONS,
};

function withoutRun(definition: ToolDefinition): Tool {
  const { run: _, ...tool } = definition;
  return tool;
}

/** `caller` is asked at each request, since the configuration may have changed. */
export function createServer(service: Service, caller: () => Caller): Server {
  const server = new Server({ name: "naim", title: "naim", version: VERSION }, OPTIONS);
  const connect = (): Promise<Client> => service.clientFor(caller());

  async function answer<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      const code = isExposed(error) ? ProtocolErrorCode.InvalidParams : ProtocolErrorCode.InternalError;
      throw new ProtocolError(code, explainFailure(error, service.log));
    }
  }

  server.setRequestHandler("tools/list", () => ({ tools: TOOLS.map(withoutRun) }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => callTool(service, connect, params, mcpReq));
  server.setRequestHandler("resources/list", ({ params }) =>
    answer(async () => listResources(await connect(), params?.cursor)),
  );
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: TEMPLATES }));
  server.setRequestHandler("resources/read", ({ params: { uri } }) =>
    answer(async () => ({ contents: [await readResource(await connect(), uri)] })),
  );
  server.setRequestHandler("completion/complete", ({ params }) =>
    answer(async () => complete(await connect(), params)),
  );
  server.setRequestHandler("prompts/list", listPrompts);
  server.setRequestHandler("prompts/get", ({ params }) => answer(() => getPrompt(params)));
  return server;
}

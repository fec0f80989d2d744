// The MCP server for one caller. It keeps no session state, and never touches a device.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  CompleteRequestSchema,
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  ReadResourceRequestSchema,
  ToolSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import type { Client } from "../lib/client/client.js";
import { isExposed } from "../lib/config/user-error.js";
import { VERSION } from "../lib/config/version.js";
import type { Caller } from "../lib/ir/access/caller.js";
import { explainFailure, rpcError } from "./failures.js";
import { INSTRUCTIONS } from "./instructions.js";
import { getPrompt, listPrompts } from "./prompts.js";
import { complete, listResources, readResource, TEMPLATES } from "./resources.js";
import type { Service } from "./service.js";
import { callTool } from "./tools/call.js";
import { TOOLS } from "./tools/tools.js";

const RESOURCE_NOT_FOUND = -32002;

const OPTIONS = {
  capabilities: { tools: {}, resources: {}, prompts: {}, completions: {} },
  instructions: INSTRUCTIONS,
  // The SDK would otherwise build one for each HTTP request.
  jsonSchemaValidator: new AjvJsonSchemaValidator(),
};

/** `caller` is asked at each request, since the configuration may have changed. */
export function createServer(service: Service, caller: () => Caller): Server {
  const server = new Server({ name: "naim", title: "naim", version: VERSION }, OPTIONS);
  const connect = (): Promise<Client> => service.clientFor(caller());

  async function answer<Result>(
    work: () => Result | Promise<Result>,
    code = ErrorCode.InvalidParams as number,
  ): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      throw rpcError(isExposed(error) ? code : ErrorCode.InternalError, explainFailure(error, service.log));
    }
  }

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: TOOLS.map((tool) => ToolSchema.parse(tool)) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => callTool(service, connect, params, extra));
  server.setRequestHandler(ListResourcesRequestSchema, ({ params }) =>
    answer(async () => listResources(await connect(), params?.cursor)),
  );
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: TEMPLATES }));
  server.setRequestHandler(ReadResourceRequestSchema, ({ params: { uri } }) =>
    answer(async () => ({ contents: [await readResource(await connect(), uri)] }), RESOURCE_NOT_FOUND),
  );
  server.setRequestHandler(CompleteRequestSchema, ({ params }) =>
    answer(async () => complete(await connect(), params)),
  );
  server.setRequestHandler(ListPromptsRequestSchema, listPrompts);
  server.setRequestHandler(GetPromptRequestSchema, ({ params }) => answer(() => getPrompt(params)));
  return server;
}

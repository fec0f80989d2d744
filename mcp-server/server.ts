// The MCP server. It keeps no session state, and never touches a device.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  ListResourcesRequestSchema,
  ListToolsRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import type { Client } from "../lib/client/client.js";
import { isExposed } from "../lib/config/user-error.js";
import { VERSION } from "../lib/config/version.js";
import { operationIrSchema, SCHEMA_URI } from "../lib/ir/schema.js";
import { parseViewUri } from "../lib/model/view/uri.js";
import { renderView } from "../lib/model/view/view.js";
import { TOOLS } from "./tools.js";

export function createServer(client: Client): Server {
  const server = new Server({ name: "naim", version: VERSION }, { capabilities: { tools: {}, resources: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: TOOLS.map(({ run: _, ...tool }) => tool) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
    const tool = TOOLS.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}`);
    try {
      return await tool.run(client, params.arguments ?? {}, signal);
    } catch (error) {
      if (!isExposed(error)) throw error;
      return { isError: true, content: [{ type: "text", text: error.message }] };
    }
  });
  server.setRequestHandler(ListResourcesRequestSchema, () => ({
    resources: [{ uri: SCHEMA_URI, name: "Operation IR schema" }],
  }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }) => {
    if (uri === SCHEMA_URI)
      return { contents: [{ uri, mimeType: "application/json", text: JSON.stringify(operationIrSchema) }] };
    const view = parseViewUri(uri);
    return { contents: [{ uri, mimeType: "text/markdown", text: renderView(await client.model(view.device), view) }] };
  });
  return server;
}

// Views and search as a tool, for hosts that show the model no resources.
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Client } from "../lib/client/client.js";
import { renderHits, search } from "../lib/model/view/search.js";
import { renderView } from "../lib/model/view/view.js";
import { result } from "./results.js";
import type { Arguments } from "./tools.js";

export async function getContext(client: Client, { device, path, query }: Arguments): Promise<CallToolResult> {
  if (device === undefined) return result({ devices: client.devices() }, JSON.stringify(client.devices()));
  const model = await client.model(device);
  const text = query
    ? renderHits(device, search(model, query, { under: path }))
    : renderView(model, { device, path: path ?? "" });
  return result({ text }, text);
}

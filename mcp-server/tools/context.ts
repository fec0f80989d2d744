// The resources and search as a tool, for hosts that show the model no resources.
import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Client } from "../../lib/client/client.js";
import { UserError } from "../../lib/config/user-error.js";
import { listNames } from "../../lib/ir/errors.js";
import { SCHEMA_URI } from "../../lib/ir/schema.js";
import { renderHits, search } from "../../lib/model/view/search.js";
import { parseViewUri, renderView, type ViewRequest } from "../../lib/model/view/view.js";
import { inventory, inventoryPage, onlyDevice, readResource } from "../resources.js";
import type { Arguments } from "./arguments.js";
import { block, result } from "./results.js";
import type { Call } from "./tools.js";

const HOW_TO_FOLLOW = "To open a naim:// link, pass it to get_context as path.";

function requireDevice(client: Client): never {
  const names = client.devices().map(({ name }) => name);
  throw new UserError(
    names.length > 0
      ? `Say which device is meant. device is one of: ${listNames(names, 20)}.`
      : "There is no device that you may read. An operator adds one with naim device add.",
  );
}

function viewRequest(client: Client, { device, path = "" }: Arguments): ViewRequest {
  if (/^naim:/i.test(path)) return parseViewUri(path);
  const [, node = path, page = 1] = /^(.*)\?page=(\d+)$/s.exec(path) ?? [];
  return { device: device ?? onlyDevice(client) ?? requireDevice(client), path: node, page: Number(page) };
}

async function textOf(client: Client, args: Arguments): Promise<string> {
  if (args.path === SCHEMA_URI) return (await readResource(client, SCHEMA_URI)).text;
  const view = viewRequest(client, args);
  const model = await client.model(view.device);
  const text = args.query
    ? renderHits(view.device, search(model, args.query, { under: view.path }))
    : renderView(model, view);
  return `${text}\n\n${HOW_TO_FOLLOW}`;
}

export async function getContext({ client }: Call, args: Arguments): Promise<CallToolResult> {
  const page = (args.device ?? args.path ?? args.query) ? inventoryPage(args.path ?? "") : 1;
  if (page !== undefined) {
    const devices = inventory(client, page);
    return result(devices, `${block(JSON.stringify(devices))}\n${HOW_TO_FOLLOW}`);
  }
  const text = await textOf(client, args);
  return result({ text }, text);
}

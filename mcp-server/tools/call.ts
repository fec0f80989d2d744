// Runs one tool. Whatever goes wrong becomes a result that the model can read.
import {
  type CallToolRequest,
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Client } from "../../lib/client/client.js";
import type { Wait } from "../../lib/client/reports.js";
import { escapeUnseen } from "../../lib/model/view/text.js";
import { explainFailure, withoutInternals } from "../failures.js";
import type { Service } from "../service.js";
import { readArguments } from "./arguments.js";
import { errorResult } from "./results.js";
import { TOOLS } from "./tools.js";

type Request = ServerContext["mcpReq"];

/** Only for a host that asked, since each notification costs a report. */
function progressTo({ _meta, notify }: Request): Wait["onReport"] {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return ({ transaction_id, summary }) => {
    const message = escapeUnseen(`${transaction_id}: ${withoutInternals(summary)}`);
    const params = { progressToken, progress: ++progress, message };
    notify({ method: "notifications/progress", params }).catch(() => {});
  };
}

export async function callTool(
  service: Service,
  connect: () => Promise<Client>,
  { name, arguments: given = {} }: CallToolRequest["params"],
  request: Request,
): Promise<CallToolResult> {
  const tool = TOOLS.find((each) => each.name === name);
  if (!tool) {
    const names = TOOLS.map((each) => each.name).join(", ");
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no such tool. The tools are ${names}.`);
  }
  try {
    const [client, args, onReport] = [await connect(), readArguments(tool, given), progressTo(request)];
    return await tool.run({ service, client, wait: { signal: service.signalFor(request.signal), onReport } }, args);
  } catch (error) {
    return errorResult(explainFailure(error, service.log));
  }
}

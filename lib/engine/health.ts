// gRPC's standard health check, sent by hand: Temporal's client would triple the supervisor's memory and start-up.
import { connect } from "node:http2";

const SERVICE = "temporal.api.workflowservice.v1.WorkflowService";
const TIMEOUT_MS = 5000;

/** A gRPC message is a flag byte, a 32-bit length and protobuf. Both messages here have only field 1. */
const REQUEST = Buffer.from([0, 0, 0, 0, SERVICE.length + 2, 0x0a, SERVICE.length, ...Buffer.from(SERVICE)]);
const SERVING = Buffer.from([0, 0, 0, 0, 2, 0x08, 1]);

export function isServing(address: string): Promise<boolean> {
  const session = connect(`http://${address}`);
  return new Promise<boolean>((resolve) => {
    const no = (): void => resolve(false);
    const reply: Buffer[] = [];
    session
      .on("error", no)
      .request({ ":method": "POST", ":path": "/grpc.health.v1.Health/Check", "content-type": "application/grpc" })
      .on("error", no)
      .on("timeout", no)
      .on("data", (chunk: Buffer) => reply.push(chunk))
      .on("close", () => resolve(Buffer.concat(reply).equals(SERVING)))
      .end(REQUEST)
      .setTimeout(TIMEOUT_MS);
  }).finally(() => session.destroy());
}

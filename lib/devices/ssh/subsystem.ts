// The "netconf" subsystem of an SSH connection (RFC 6242 section 3), with no terminal, so that no byte is changed.
import type { Client, ClientChannel } from "ssh2";
import type { Device } from "../../config/device-settings.js";
import { DeviceError } from "../device-error.js";
import type { LoginGate, Transport } from "../transport.js";
import { dial } from "./dial.js";
import { logIn } from "./handshake.js";
import { describeHop, routeTo, type Hop } from "./route.js";

export async function openSubsystem(device: Device, gate: LoginGate): Promise<Transport> {
  const { jumps, target } = await routeTo(device);
  const socket = await dial(target, jumps);
  try {
    const client = await gate(() => logIn(target, socket));
    const channel = await startNetconf(client, target);
    channel.stderr.resume();
    return {
      username: target.username!,
      write(bytes) {
        // ssh2 writes a packet in three pieces, and with no-delay each would be a TCP segment.
        // Devices that are ready together are written to together, which keeps the processor's caches warm.
        socket.cork();
        channel.write(bytes);
        process.nextTick(() => socket.uncork());
      },
      listen(onData, onEnd) {
        const closed = (): void => onEnd("the device closed the connection");
        const failed = (error: Error): void => onEnd(error.message);
        channel.on("data", onData).on("end", closed).on("error", failed);
        client.on("close", closed).on("error", failed);
      },
      close() {
        client.end();
        socket.destroy();
      },
    };
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

function startNetconf(client: Client, hop: Hop): Promise<ClientChannel> {
  const where = describeHop(hop);
  let timer: NodeJS.Timeout;
  return new Promise<ClientChannel>((resolve, reject) => {
    const unreachable = (cause: string): void =>
      reject(new DeviceError("unreachable", `NETCONF did not start on ${where}: ${cause}. Check the device's log.`));
    timer = setTimeout(unreachable, hop.timeoutMs, `no answer in ${hop.timeoutMs / 1000} s`);
    // This comes first when the connection is lost, which ssh2 then reports as if the subsystem were refused.
    client.once("close", () => unreachable("the connection was closed"));
    try {
      client.subsys("netconf", (error, channel) => {
        if (!error) return resolve(channel);
        if (!error.message.startsWith("Unable to start subsystem")) return unreachable(error.message);
        reject(
          new DeviceError("unsupported", `SSH on ${where} has no NETCONF. Enable it on the device, or check port.`),
        );
      });
    } catch {
      unreachable("the connection was closed");
    }
  }).finally(() => clearTimeout(timer));
}

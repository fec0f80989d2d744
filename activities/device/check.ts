// The activity behind `naim device check`. It logs in and reads, and never writes or locks.
import type { Device } from "../../lib/config/device-settings.js";
import { writePurposes } from "../../lib/devices/purpose.js";
import type { Session, Traits } from "../../lib/devices/session.js";
import type { DeviceCheck, Finding } from "../../lib/ir/messages.js";
import { count } from "../../lib/ir/report/report.js";
import type { Dependencies } from "../dependencies.js";
import { failureOf, isDeviceError } from "./failure.js";

const ok = (check: string, detail: string): Finding => ({ check, status: "ok", detail });
const warning = (check: string, detail: string): Finding => ({ check, status: "warning", detail });
const failed = (check: string, error: unknown): Finding => ({
  check,
  status: "failed",
  detail: failureOf(error, "").message,
});

export async function checkDevice(dependencies: Dependencies, name: string): Promise<DeviceCheck> {
  const findings = await examine(dependencies, name).catch((error: unknown) => [failed("settings", error)]);
  return { device: name, ok: findings.every(({ status }) => status !== "failed"), findings };
}

async function examine(dependencies: Dependencies, name: string): Promise<Finding[]> {
  const { sessions } = dependencies;
  const device = sessions.device(name);
  const identity = device.protocol === "restconf" ? "certificate" : "host key";
  let session: Session;
  try {
    session = await sessions.login(name);
  } catch (error) {
    if (isDeviceError(error, "host-key")) return [failed(identity, error)];
    const check = isDeviceError(error, "unreachable") ? "reach" : isDeviceError(error, "login") ? "login" : "protocol";
    return [failed(check, error)];
  }
  try {
    return [
      ok("reach", "it answers"),
      ok(identity, "trusted"),
      ok("login", "accepted"),
      ...(await writeLogins(dependencies, device)),
      await session.describe().then(
        (text) => ok("protocol", text),
        (error) => failed("protocol", error),
      ),
      ok("profile", session.profile),
      await yangOf(dependencies, name, session).catch((error: unknown) => failed("YANG", error)),
      datastoresOf(session.traits),
      safetyNetOf(session.traits),
      ok("startup", session.traits.startup ? "naim saves running after each change" : "the device saves by itself"),
    ];
  } finally {
    sessions.release(session);
  }
}

async function writeLogins({ sessions }: Dependencies, device: Device): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [index, purpose] of writePurposes(device).entries()) {
    const check = `write login ${index + 1}`;
    try {
      await (await sessions.login(device.name, purpose)).close();
      findings.push(ok(check, "accepted"));
    } catch (error) {
      findings.push(failed(check, error));
    }
  }
  return findings;
}

async function yangOf({ store, models, config }: Dependencies, name: string, session: Session): Promise<Finding> {
  const facts = await models.ensure(name, session, (await store.models.facts([name])).get(name));
  const modules = count((await store.models.fleet(config(), [name])).open(facts.model).modules.length, "module");
  const { length } = store.models.problems(facts.model);
  if (length === 0) return ok("YANG", modules);
  return warning("YANG", `${modules}, with ${count(length, "problem")}. "naim device sync" lists them.`);
}

function datastoresOf({ readable, writable }: Traits): Finding {
  const reads = `reads ${readable.join(", ")}`;
  if (writable.length > 0) return ok("datastores", `${reads}; writes ${writable.join(", ")}`);
  return warning("datastores", `${reads}; writes none. Turn on its candidate or writable-running capability.`);
}

function safetyNetOf({ confirmedCommit, lock }: Traits): Finding {
  const check = "safety net";
  const unlocked = lock ? "" : " Nothing locks others out during a write.";
  if (confirmedCommit === "none") {
    const risk = "naim undoes a change by writing its inverse, which cannot undo one that cuts off management.";
    return warning(
      check,
      `No confirmed commit: ${risk}${unlocked} Use NETCONF with a candidate, if the device has it.`,
    );
  }
  const lasts = confirmedCommit === "persist" ? "outlives the session" : "ends with the session";
  return (lock ? ok : warning)(check, `confirmed commit that ${lasts}.${unlocked}`);
}

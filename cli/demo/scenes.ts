// What the demo shows. It acts as an agent would, through MCP, and checks each claim on the devices' own consoles.
import { setTimeout as sleep } from "node:timers/promises";
import type { LabDevice } from "../../lab/device.js";
import { UserError } from "../../lib/config/user-error.js";
import { engineStatus } from "../../lib/engine/engine.js";
import type { Preview } from "../../lib/ir/report/preview.js";
import type { OperationIr } from "../../lib/ir/schema.js";
import { reportLines } from "../render/report.js";
import { indent, paint } from "../terminal/lines.js";
import { live } from "../terminal/live.js";
import type { Narrator } from "./narrator.js";
import type { Stage } from "./stage.js";

const ETH0 = "/ietf-interfaces:interfaces/interface[name='eth0']";
const VIEW = "naim://r1/interfaces/interface";
const VIEW_LINES = 14;
const UPLINK = { description: "uplink to core", mtu: 9000 };
const WAIT_SECONDS = 20;

type Scene = (stage: Stage, narrator: Narrator) => Promise<void>;

const setEth0 = (values: object): OperationIr => ({
  operation: "update",
  target: ETH0,
  values,
  context: { device: "group:lab" },
});

const onAll = ({ devices }: Stage, leaf: string): unknown[] => devices.map((device) => device.get(`${ETH0}/${leaf}`));
const thrice = <T>(value: T): T[] => [value, value, value];
const received = ({ log }: LabDevice, name: string): number => log.filter((request) => request.name === name).length;
const editsOn = ({ devices }: Stage): number[] => devices.map((device) => received(device, "edit-config"));

async function callTool({ mcp }: Stage, name: string, input: Record<string, unknown>): Promise<Preview> {
  const { structuredContent, content } = await mcp.callTool({ name, arguments: input });
  const report = structuredContent as Preview | undefined;
  if (!report?.status) throw new UserError(`The demo failed. ${name} answered ${JSON.stringify(content)}`);
  return report;
}

async function send(stage: Stage, narrator: Narrator, tool: string, values: object): Promise<Preview> {
  narrator.say([paint("dim", "agent → "), tool, paint("dim", ` eth0 on group:lab ${JSON.stringify(values)}`)]);
  const report = await live("Waiting for naim", async () => {
    let latest = await callTool(stage, tool, { operation_ir: setEth0(values) });
    while (latest.status === "running") {
      const { transaction_id } = latest;
      latest = await callTool(stage, "get_transaction", { transaction_id, wait_seconds: WAIT_SECONDS });
    }
    return latest;
  });
  narrator.say(...indent(reportLines(report, true)));
  return report;
}

function checkClean({ devices }: Stage, narrator: Narrator): void {
  const traces = devices.map(({ locks, dirty, pending }) => ({ locks, dirty, pending }));
  const none = { locks: {}, dirty: false, pending: false };
  narrator.check("no lock, uncommitted edit or pending commit is left", traces, thrice(none));
}

const readView: Scene = async ({ mcp, devices: [r1] }, narrator) => {
  narrator.scene("The agent reads a view, made from the device's own YANG");
  narrator.say([paint("dim", "agent → "), `read ${VIEW}`]);
  const { contents } = await live("Fetching YANG", () => mcp.readResource({ uri: VIEW }));
  const view = contents.map((content) => ("text" in content ? content.text : "")).join("\n");
  const lines = view.split("\n").filter(Boolean);
  narrator.say(...indent([...lines.slice(0, VIEW_LINES), "…"].map((line) => paint("dim", line))));
  narrator.check("r1 was asked for its YANG", received(r1, "get-schema") > 0, true);
  narrator.check("the view gives the range of mtu", view.includes("68..65535"), true);
};

const refuseBadValue: Scene = async (stage, narrator) => {
  narrator.scene("A bad value is refused, with what was expected");
  const { status, errors } = await send(stage, narrator, "execute_operation_ir", { mtu: 20 });
  narrator.check("the error points at the value", [status, errors[0]?.field_path], ["rejected", "/values/mtu"]);
  narrator.check("no device was sent an edit", editsOn(stage), thrice(0));
};

const preview: Scene = async (stage, narrator) => {
  narrator.scene("A dry run shows the delta");
  const { delta = [] } = await send(stage, narrator, "dry_run_operation_ir", UPLINK);
  const shown = delta.flatMap(({ devices, changes }) =>
    devices.map(() => changes.find(({ path }) => path.endsWith("/mtu"))?.before),
  );
  narrator.check("the delta starts from the mtu that each device has", shown, onAll(stage, "mtu"));
  narrator.check("no device was sent an edit", editsOn(stage), thrice(0));
};

const changeAll: Scene = async (stage, narrator) => {
  narrator.scene("One transaction changes all three");
  const { status } = await send(stage, narrator, "execute_operation_ir", UPLINK);
  narrator.check(
    "each device has the new mtu and description",
    [status, onAll(stage, "mtu"), onAll(stage, "description")],
    ["success", thrice(UPLINK.mtu), thrice(UPLINK.description)],
  );
  checkClean(stage, narrator);
};

const undoFailure: Scene = async (stage, narrator) => {
  narrator.scene("r3 refuses to commit, so r1 and r2 are put back");
  const [r1, r2, r3] = stage.devices;
  const mtus = (): unknown[] => [r1, r2].map((device) => device.get(`${ETH0}/mtu`));
  let meanwhile: unknown[] = [];
  const refuseLate = async (): Promise<"refuse"> => {
    const until = Date.now() + WAIT_SECONDS * 1000;
    while (!(r1.pending && r2.pending) && Date.now() < until) await sleep(10, undefined, { ref: false });
    meanwhile = mtus();
    return "refuse";
  };
  r3.inject({ on: "commit", do: refuseLate });
  const { status } = await send(stage, narrator, "execute_operation_ir", { mtu: 1400 });
  narrator.check("r1 and r2 had the change when r3 refused", meanwhile, [1400, 1400]);
  narrator.check("all three are as they were", [status, onAll(stage, "mtu")], ["partial_failure", thrice(UPLINK.mtu)]);
  checkClean(stage, narrator);
};

const surviveCrash: Scene = async (stage, narrator) => {
  narrator.scene("The worker is killed in the middle of a change, which completes anyway");
  const worker = async (): Promise<number | undefined> => (await engineStatus(stage.config))?.worker.pid;
  const [r2, victim] = [stage.devices[1], await worker()];
  let wasPending = false;
  const kill = (): void => {
    wasPending = r2.pending;
    if (victim) process.kill(victim, "SIGKILL");
  };
  r2.inject({ on: "commit", when: "after", do: kill });
  const description = "survived a crash";
  const { status } = await send(stage, narrator, "execute_operation_ir", { description });
  const successor = await worker();
  narrator.check(`worker ${victim} got kill -9 while r2's commit was unconfirmed`, wasPending, true);
  narrator.check(`worker ${successor} took over`, successor !== undefined && successor !== victim, true);
  narrator.check("each device has the change", [status, onAll(stage, "description")], ["success", thrice(description)]);
  checkClean(stage, narrator);
};

export const SCENES: readonly Scene[] = [readView, refuseBadValue, preview, changeAll, undoFailure, surviveCrash];

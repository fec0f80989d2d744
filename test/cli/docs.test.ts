import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { BIN, iface, useRig } from "../support/rig.js";

const rig = useRig();
const run = promisify(execFile);
const blocks = (page: string, language: string) =>
  Array.from(
    readFileSync(page, "utf8").matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs")),
    ([, text]) => text!,
  );

it("runs the examples of Getting started and the README as they are written", { timeout: 120_000 }, async () => {
  const [device] = await rig.freshLab({ names: ["edge1"] });
  const { port, username, key_file, known_hosts } = rig.lab!.inventory.edge1!;
  rmSync(rig.file);
  const env = { ...process.env, NAIM_CONFIG: "", NODE: process.execPath, BIN };
  const shell = async (script: string) =>
    (await run("bash", ["-ec", `naim() { "$NODE" "$BIN" "$@"; }\n${script}`], { cwd: rig.dir, env })).stdout;
  const description = () => device!.get(`${iface("eth0")}/description`);

  const page = "docs/getting-started.md";
  const said = await shell(
    blocks(page, "sh")
      .join("")
      .replace("admin --key-file ~/.ssh/id_ed25519", `${username} --key-file ${key_file} --known-hosts ${known_hosts}`)
      .replace("192.0.2.1", `127.0.0.1 --port ${port}`),
  );
  expect(said).toContain(blocks(page, "text")[0]);
  expect(description()).toBeUndefined();

  await shell(/cat > .*/s.exec(blocks("README.md", "sh")[1]!)![0]);
  expect(description()).toBe("uplink to core");

  mkdirSync(join(rig.dir, "node_modules"));
  symlinkSync(process.cwd(), join(rig.dir, "node_modules/naim"));
  writeFileSync(join(rig.dir, "program.mjs"), blocks(page, "js")[0]!);
  expect(await shell('"$NODE" program.mjs')).toMatch(/^success /);
  expect(description()).toBe("set by a program");
});

it("lists only options that exist", async () => {
  const rows = readFileSync("docs/cli.md", "utf8").matchAll(/^\| `naim ([a-z]+(?: [a-z]+)?)([^`]*)`/gm);
  for (const [, name, rest] of [...rows].filter(([, , rest]) => rest!.includes("--"))) {
    const { stdout } = await rig.naim([...name!.split(" "), "--help"]);
    for (const word of [`Usage: naim ${name}`, "Examples:", ...rest!.match(/--[a-z-]+/g)!])
      expect(stdout).toContain(word);
  }
});

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { loadConfig, watchConfig } from "../../lib/config/config.js";
import { validate } from "../../lib/config/config.validator.js";
import { configSchema } from "../../lib/config/schema.js";
import { folder, refusal, write } from "./files.js";

const load = (text: string) => loadConfig(write(text));

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

describe("loadConfig", () => {
  it.each(["", "devices:\nsaga:\nannotations:\n"])("has a default for everything in %j", (text) => {
    expect(load(text)).toMatchObject({
      file: join(folder, "naim.yaml"),
      state: join(folder, ".naim"),
      devices: new Map(),
      groups: new Map(),
      annotations: [],
      temporal: { namespace: "default", task_queue: "naim" },
      saga: { confirm_timeout: 120, lock_wait: 10, connect_wait: 5, recovery_wait: 60, timeout: 600, batch: 100 },
      engine: { idle_timeout: 1800, retention_days: 90 },
    });
  });

  it("lays devices over the defaults, and resolves paths and groups", () => {
    const config = load(`
state: ../state
annotations: [notes]
temporal: { program: ~/bin/temporal }
defaults: { username: admin, password_env: FLEET, known_hosts: ~/hosts }
devices:
  r1: &edge { port: 22, groups: [edge, edge, constructor] }
  r2: { <<: *edge, key_file: ./key, groups: [edge] }
  constructor:
`);
    const shared = { username: "admin", known_hosts: join(homedir(), "hosts") };
    expect([...config.devices.values()]).toEqual([
      { ...shared, name: "r1", port: 22, password_env: "FLEET", groups: ["edge", "constructor"] },
      { ...shared, name: "r2", port: 22, key_file: join(folder, "key"), groups: ["edge"] },
      { ...shared, name: "constructor", password_env: "FLEET", groups: [] },
    ]);
    expect(Object.fromEntries(config.groups)).toEqual({ edge: ["r1", "r2"], constructor: ["r1"] });
    expect(config.state).toBe(resolve(folder, "../state"));
    expect(config.annotations).toEqual([join(folder, "notes")]);
    expect(config.temporal.program).toBe(join(homedir(), "bin/temporal"));
  });

  it("inherits no other way to get the same secret, and merges overrides", () => {
    const { devices } = load(`
defaults: { key_file: /key, passphrase_env: PHRASE, password_command: [pass, fleet], overrides: { lock: false } }
devices:
  r1: { password_command: [bin/vault, r1], passphrase_file: /phrase, overrides: { get_data: false } }
  r2: { ssh_agent: false }
`);
    expect(devices.get("r1")).toEqual({
      name: "r1",
      groups: [],
      password_command: [join(folder, "bin/vault"), "r1"],
      passphrase_file: "/phrase",
      overrides: { lock: false, get_data: false },
    });
    expect(devices.get("r2")).toMatchObject({ key_file: "/key", password_command: ["pass", "fleet"] });
  });

  it("reports every fault at its place", () => {
    const text = `
devices:
  r1: { prot: 22, user: me }
  r2: { port: 70000, groups: [ok, "group:x"] }
  a/b: {}
  Schema: {}
  R1: {}
saga: { timeout: 10s }
colour: red
`;
    expect(refusal(() => load(text)).split("\n")).toEqual([
      'naim.yaml:3:9: Unknown setting "prot". Did you mean "port"?',
      'naim.yaml:3:19: Unknown setting "user". Did you mean "username"?',
      "naim.yaml:4:15: devices.r2.port must be at most 65535.",
      expect.stringContaining("naim.yaml:4:35: devices.r2.groups.1 must be letters, digits"),
      expect.stringContaining("naim.yaml:5:3: A device name must be letters, digits"),
      expect.stringContaining('naim.yaml:6:3: The device name "Schema" is reserved'),
      expect.stringContaining('naim.yaml:7:3: The device name "R1" differs from "r1" only in letter case'),
      "naim.yaml:8:18: saga.timeout must be a number, without quotes or unit.",
      expect.stringContaining('naim.yaml:9:1: Unknown setting "colour". The settings here are state, defaults'),
    ]);
  });

  it("refuses one group spelt in two ways", () => {
    const text = "devices:\n  r1: { groups: [edge] }\n  r2: { groups: [core, Edge] }";
    expect(refusal(() => load(text))).toMatch(/^naim.yaml:3:24: .*letter case/);
  });

  it.each(["!r1", "group:a", "a b", "..", "-r", "a@b", "a?", "a#", "a%41", "", "devices", "__proto__"])(
    "refuses the device name %j",
    (name) => expect(refusal(() => load(JSON.stringify({ devices: { [name]: {} } })))).toMatch(/^naim.yaml:1:13: /),
  );

  it("refuses a password and never repeats it, whatever it does to the syntax", async () => {
    expect(refusal(() => load("defaults: { password: hunter2 }"))).toMatch(/^naim.yaml:1:13: .*password_env/);
    expect(refusal(() => load("defaults: { jump_password: hunter2 }"))).toContain("jump_password_env");
    const noise = fc.string({ unit: fc.constantFrom(..."*&!|>@`%\"'\\[]{},:#?- ".split("")), maxLength: 2 });
    const form = fc.constantFrom("defaults:\n  password: _\n", "defaults: { password: _ }", "defaults: {password:_}");
    const property = fc.property(form, noise, noise, noise, (text, before, inside, after) => {
      const password = `${before}hunter${inside}xyzzy${after}`;
      expect(refusal(() => load(text.replace("_", password)))).not.toMatch(/hunter|xyzzy/);
    });
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it.runIf(process.platform === "linux")("looks in the argument, NAIM_CONFIG, here, then the user's folder", () => {
    for (const name of ["here", "home/naim"]) mkdirSync(join(folder, name), { recursive: true });
    vi.spyOn(process, "cwd").mockReturnValue(join(folder, "here"));
    vi.stubEnv("XDG_CONFIG_HOME", join(folder, "home"));
    vi.stubEnv("NAIM_CONFIG", "");
    expect(refusal(loadConfig)).toContain("no configuration at here/naim.yaml or home/naim/naim.yaml");
    for (const file of ["home/naim/naim.yaml", "here/naim.yaml"]) expect(write("", file)).toBe(loadConfig().file);
    vi.stubEnv("NAIM_CONFIG", write("", "named.yaml"));
    expect(loadConfig().file).toBe(join(folder, "named.yaml"));
    expect(loadConfig("naim.yaml").file).toBe(join(folder, "here/naim.yaml"));
  });
});

it("watchConfig follows edits, and throws while the file is broken", () => {
  const file = write("devices: { r1: {} }");
  const current = watchConfig(file);
  expect(current()).toBe(current());
  write("devices: { r1: {}, r2: {} }");
  expect([...current().devices.keys()]).toEqual(["r1", "r2"]);
  write("device: {}");
  expect([refusal(current), refusal(current)]).toEqual(Array(2).fill(expect.stringContaining('mean "devices"')));
  rmSync(file);
  expect(refusal(current)).toContain("no such file");
  write("devices: { r3: {} }");
  expect([...current().devices.keys()]).toEqual(["r3"]);
});

it("the precompiled validator answers as Ajv does, without loading it", () => {
  const dist = join(folder, "dist");
  cpSync("dist/lib/config", dist, { recursive: true });
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  write('{"type": "module"}', "package.json");
  execFileSync(process.execPath, ["scripts/precompile.mjs", dist]);
  expect(readFileSync(join(dist, "config.validator.js"), "utf8")).not.toContain('from "ajv"');

  const data = { state: "", devices: { "a b": { prot: 1 } }, saga: { batch: 0 } };
  const script = `import { validate } from "./config.validator.js"; const data = ${JSON.stringify(data)};
    validate(data); console.log(JSON.stringify({ data, errors: validate.errors }))`;
  const answer = execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: dist });
  expect(validate(data)).toBe(false);
  expect(JSON.parse(answer.toString())).toEqual({ data, errors: validate.errors });
});

it("the manual names every setting, and its examples load", () => {
  const manual = readFileSync("docs/configuration.md", "utf8");
  const { temporal, saga, engine } = configSchema.properties;
  for (const { properties } of [configSchema, temporal, saga, engine]) {
    for (const key of Object.keys(properties)) expect(manual).toMatch(new RegExp(`[\`.]${key}[\`.]`));
  }
  write("[routers]\ncore[1:2]\n[web]\nwww\n", "hosts.ini");
  write(/```csv\n(.*?)```/s.exec(manual)![1]!, "branches.csv");
  const examples = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => load(text!));
  expect(examples[0]?.groups.get("edge")).toEqual(["edge1", "edge2"]);
  expect([...examples[1]!.devices.keys()].sort()).toEqual(["ams1", "core1", "core2"]);
});

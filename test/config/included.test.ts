import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterEach, describe, expect, it } from "vitest";
import { loadConfig, watchConfig } from "../../lib/config/config.js";
import { UserError } from "../../lib/config/user-error.js";
import { folder, refusal, write } from "./files.js";

function load(name: string, content: string, more = "") {
  write(content, name);
  return Object.fromEntries(loadConfig(write(`inventory: [${name}]\n${more}`)).devices);
}

afterEach(() =>
  ["group_vars", "host_vars"].forEach((name) => rmSync(join(folder, name), { recursive: true, force: true })),
);

const INI = `; routers
lone:2022
[edge]
edge[08:10] ansible_user="net ops" # three
[core]
core-[a:c:2] ansible_host=192.0.2.1 ansible_password=never
[core:vars]
ansible_user = core
ansible_connection=ansible.netcommon.network_cli
[routers:children]
edge
core
[routers:vars]
ansible_user=any
ansible_port=8300
naim_legacy_algorithms=yes
`;

const YAML = `all:
  hosts:
    "lone:2022":
  children:
    routers:
      vars: { ansible_user: any, ansible_port: 8300, naim_legacy_algorithms: yes }
      children:
        edge:
          hosts:
            edge[08:10]: { ansible_user: net ops }
        core:
core:
  vars: { ansible_user: core, ansible_connection: ansible.netcommon.network_cli }
  hosts:
    core-[a:c:2]:
      ansible_host: 192.0.2.1
      ansible_password: !vault |
        $ANSIBLE_VAULT;1.1;AES256
`;

describe("Ansible", () => {
  const edge = { username: "net ops", port: 8300, legacy_algorithms: true, groups: ["all", "routers", "edge"] };
  const core = { username: "core", host: "192.0.2.1", legacy_algorithms: true, groups: ["all", "routers", "core"] };
  const devices = {
    lone: { port: 2022, groups: ["all", "ungrouped"] },
    edge08: edge,
    edge09: edge,
    edge10: edge,
    "core-a": core,
    "core-c": core,
  };

  it.each([
    ["hosts", INI],
    ["hosts.ini", `\ufeff${INI.replaceAll("\n", " \r\n\r\n")}`],
    ["hosts.yml", YAML],
  ])("reads ranges, children and variables from %s", (name, content) => {
    expect(load(name, content)).toEqual(
      Object.fromEntries(Object.entries(devices).map(([key, own]) => [key, { name: key, ...own }])),
    );
  });

  it("lays group_vars, host_vars and naim.yaml over the file, and sees edits to each", () => {
    mkdirSync(join(folder, "group_vars/core"), { recursive: true });
    mkdirSync(join(folder, "host_vars"));
    write("ansible_user: from-group\nansible_ssh_private_key_file: keys/core\n", "group_vars/core/login.yml");
    write("$ANSIBLE_VAULT;1.1;AES256\n6162", "group_vars/core/vault");
    write(INI, "hosts");
    const config = watchConfig(
      write("inventory: [hosts]\ndevices:\n  core-c: { password_env: P, groups: [canary] }\n"),
    );
    expect(config().devices.get("core-a")).toMatchObject({
      username: "from-group",
      key_file: join(folder, "keys/core"),
    });
    expect(config().devices.get("core-c")).not.toHaveProperty("key_file");
    expect(config().devices.get("core-c")?.groups).toEqual(["all", "routers", "core", "canary"]);
    expect(config()).toBe(config());
    write("ansible_user: from-host\n", "host_vars/core-a.yml");
    expect(config().devices.get("core-a")?.username).toBe("from-host");
    write(`new\n${INI}`, "hosts");
    expect(config().devices.has("new")).toBe(true);
  });

  it.each([
    ['r1 ansible_user="{{ who }}"', "hosts:1: The username of r1 is a template"],
    ["\n[edge", "hosts:2: Expected [GROUP]"],
    ["r1 ANSIBLE_HOST=192.0.2.1", "in small letters"],
    ["\n", "hosts is empty"],
    ["r[9:1]", "[9:1] is not a range"],
    ["r[1:999][1:999]", "more than 100000 hosts"],
    ["[a:children]\nb\n[b:children]\na\n[a]\nr1\n[c]\nr1", "among its own children"],
    ["__proto__", "A device name must be"],
    ["r1 naim_password=x", "A secret does not belong"],
    ["all:\n  hosts:", "looks like YAML"],
  ])("refuses %j", (content, message) => expect(refusal(() => load("hosts", content))).toContain(message));
});

describe("CSV", () => {
  it.each([
    'name,host,port,groups\nr1,192.0.2.1,830,"edge,ams"\nr2,,,\n',
    "\ufeffsep=;\r\n Device Name ;IP Address;PORT;Group;Rack\r\n\r\nr1; 192.0.2.1/24;830;edge, ams;7\r\n;;;;\r\nr2\r\n",
    'Our "routers\n\nhostname\tmgmt_ip\tport\tgroups\n# gone\tx\nr1\t192.0.2.1\t830\tedge|ams\nr2\t\t\t',
  ])("reads %j", (content) => {
    expect(load("d.csv", content, "defaults: { groups: [rest] }")).toEqual({
      r1: { name: "r1", host: "192.0.2.1", port: 830, groups: ["edge", "ams"] },
      r2: { name: "r2", groups: ["rest"] },
    });
  });

  it.each([
    ["r1,192.0.2.1", 'no column called "name"'],
    ["name,host,prot\nr1,h,22", 'Call it "port"'],
    ["name,where\nr1,192.0.2.1", 'Call it "host"'],
    ["name,host,Password\nr1,h,x", "holds secrets"],
    ["title\nname,groups\nr1,a,b", "d.csv:3: This row has more cells"],
    ["name\nr1\nr1", "d.csv:3: r1 is also at d.csv:2"],
    ["name\nr1\nR1", "only in letter case"],
    ['name\n"r1', "A quote is not closed"],
  ])("refuses %j", (content, message) => expect(refusal(() => load("d.csv", content))).toContain(message));
});

it("gives devices or a clear refusal for any text", async () => {
  const pieces = [
    "name",
    "r1",
    "hosts",
    "[",
    "]",
    "[1:3]",
    ":",
    ": ",
    ",",
    ";",
    '"',
    "=",
    " ",
    "\n",
    "\r",
    "#",
    ":vars",
    "constructor",
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
  const check = (name: string, content: string) => {
    try {
      for (const device of Object.keys(load(name, content))) expect(device).toMatch(/^\w[\w.-]*$/);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  };
  await fc.assert(fc.property(fc.constantFrom("hosts", "hosts.yml", "d.csv"), texts, check), { seed: 1, numRuns: 600 });
});

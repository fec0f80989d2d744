import { countTokens } from "gpt-tokenizer";
import { describe, expect, it } from "vitest";
import { bindRequest } from "../../lib/ir/bind/request.js";
import { readRequest } from "../../lib/ir/request/request.js";
import { loadAnnotations, SHIPPED_ANNOTATIONS } from "../../lib/model/annotations/load.js";
import { modelOf } from "../../lib/model/open-model.js";
import type { Model } from "../../lib/model/schema.js";
import { compileYang } from "../../lib/yang/compile.js";
import { readYangFolder } from "../../lib/yang/read-folder.js";
import { modelFrom } from "../support/model.js";
import { needs } from "../support/needs.js";
import { exampleIn, moduleOf, nodesBelow, viewOf } from "./support.js";

function errorsOf(model: Model, example: unknown) {
  const facts: any = { model: "m", readable: ["running", "operational"], writable: ["running"] };
  const fleet = {
    devices: new Map([["r1", {}]]),
    groups: new Map(),
    facts: new Map([["r1", facts]]),
    open: () => model,
  };
  return bindRequest(readRequest(example, fleet), fleet).errors;
}

describe("examples", () => {
  const model = modelFrom(
    moduleOf(`
      list peer {
        key id;
        leaf id { type leafref { path ../config/id; } }
        container config { leaf id { type uint32 { range 100..200; } } leaf note { type string; } }
        choice transport { mandatory true; leaf port { type uint16; } leaf socket { type string; } }
        leaf-list tag { type string; min-elements 1; }
      }
      list user { key name; leaf name { type string; } leaf password { type string; mandatory true; } }
      list protocol { key kind; leaf kind { type enumeration { enum rip; enum bgp; } }
        container bgp { when "../kind = 'bgp'"; leaf as { type uint32; } } }
      rpc ping { input { leaf count { type uint8 { range 3..9; } mandatory true; } } }`),
  );

  it.each([
    [
      "peer",
      { operation: "create", target: "/m:peer[id='100']", values: { config: { id: 100 }, port: 1, tag: ["example"] } },
    ],
    ["peer/config", { operation: "update", target: "/m:peer[id='100']/config", values: { note: "example" } }],
    ["protocol/bgp/as", { operation: "update", target: "/m:protocol[kind='bgp']/bgp/as", values: 1 }],
    ["user", { operation: "get-config", target: "/m:user" }],
    ["ping", { operation: "rpc", target: "/m:ping", values: { count: 3 } }],
  ])("give %s what it needs", (path, wanted) => {
    const example = exampleIn(viewOf(model, path));
    expect(example).toEqual({ ...wanted, context: expect.anything() });
    expect(errorsOf(model, example)).toEqual([]);
  });

  it.runIf(needs("libyuma-base"))("validate for every node of real modules, in views of the stated size", () => {
    const { documents } = compileYang(readYangFolder("/usr/share/yuma/modules/ietf"));
    const real = modelOf(documents, loadAnnotations([SHIPPED_ANNOTATIONS]));
    // No module here defines a type of alarm, so no request can name the alarm that this action belongs to.
    const nodes = nodesBelow(real.root).filter(({ path }) => !path.includes("/set-operator-state"));
    const views = nodes.map((node) => viewOf(real, node.path));
    const examples = views.filter((view) => !view.includes("\n- None: ")).map(exampleIn);
    expect(examples.filter((example) => errorsOf(real, example).length > 0)).toEqual([]);
    expect(examples.filter(({ values }) => values !== undefined).length).toBeGreaterThan(150);
    expect(views.filter((view) => countTokens(view) > 4000 || view.includes("urn:"))).toEqual([]);
  });
});

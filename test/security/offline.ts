// Authorizes and plans a request as the worker does, against data in memory.
import { authorizeBinding, authorizePlan, permissionFor } from "../../lib/ir/access/authorize.js";
import { Rights } from "../../lib/ir/access/rights.js";
import { bindRequest } from "../../lib/ir/bind/request.js";
import { readRequest } from "../../lib/ir/request/request.js";
import { fleetOf, plan } from "../ir/offline.js";
import { modelFrom } from "../support/model.js";

export const model = modelFrom(`module m { yang-version 1.1; namespace "urn:m"; prefix m;
  container top {
    leaf note { type string; }
    list port { key name; unique label; leaf name { type string; } leaf label { type string; }
      leaf mtu { type uint16; } leaf private { type string; } leaf password { type string; }
      choice mode { leaf plain { type string; } container fancy { leaf open { type string; } leaf filter { type string; } } }
      leaf extra { when "../mtu = 1500"; type string; } }
    list rule { key name; ordered-by user; leaf name { type string; } }
    anydata blob; }
  container snmp { list community { key name; ordered-by user; unique view; leaf name { type string; } leaf view { type string; }
    list client { key id; leaf id { type string; } leaf zone { type string; mandatory true; } } } }
  rpc enrol { input { leaf password { type string; } leaf who { type string; } } } }`);

export const port = (name: string) => `/m:top/port[name='${name}']`;

export function fleetDenying(...paths: string[]) {
  const fleet = fleetOf(model);
  const roles = { limited: { allow: [{}], deny: paths.length > 0 ? [{ paths }] : [] } };
  const access = { read_only: false, principals: { p: { roles: ["limited"] } }, roles };
  return { ...fleet, rights: new Rights({ ...fleet, access }, { kind: "principal", name: "p" }) };
}

export function attempt(operationIr: unknown, data: any, fleet = fleetDenying()) {
  const request = readRequest(operationIr, fleet);
  const refusals = authorizeBinding(bindRequest(request, fleet), fleet, fleet.rights);
  const planned = refusals.length > 0 ? { errors: refusals } : plan(operationIr, data, fleet);
  const { units = [], warnings = [] } = planned as { units?: any[]; warnings?: string[] };
  const kindOf = (index: number) => permissionFor(request.operations[index]!.ir.operation);
  const trespasses = authorizePlan(units, fleet, fleet.rights, kindOf);
  return { units, warnings, errors: trespasses.length > 0 ? trespasses : planned.errors };
}

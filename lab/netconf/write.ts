// The operations that change or check a datastore's content (RFC 6241 sections 7.2 to 7.4 and 8.6, RFC 8526).
import type { Tree } from "../../lib/model/data/tree.js";
import type { XmlElement } from "../../lib/model/xml/element.js";
import { applyEdit, type EditNode, type EditOptions } from "../apply-edit.js";
import { dropInapplicable } from "../constraints.js";
import type { Datastore } from "../datastores.js";
import { hashPasswords } from "../lab-module.js";
import type { Router } from "../router.js";
import { RpcError } from "../rpc-error.js";
import { datastoreIn, type Call } from "./call.js";
import { notSupported, onlyChild, Parameters } from "./messages.js";
import { EditReader } from "./read-edit.js";
import { nmdaDatastore } from "./read.js";

const DEFAULT_OPERATIONS = ["merge", "replace", "none"] as const;

type ErrorOption = "stop-on-error" | "continue-on-error" | "rollback-on-error";

export function editConfig(call: Call): void {
  const { profile } = call.router;
  const known = ["target", "default-operation", profile.validate && "test-option", "error-option", "config"];
  const parameters = new Parameters(call.operation, known);
  const test = parameters.oneOf("test-option", ["test-then-set", "set", "test-only"]);
  const onError = parameters.oneOf<ErrorOption>("error-option", [
    "stop-on-error",
    "continue-on-error",
    profile.rollbackOnError && "rollback-on-error",
  ]);
  const target = datastoreIn(call.router, parameters.required("target"));
  if (target === "startup") throw notSupported("edit-config of startup");
  edit(call, target, parameters, onError ?? "stop-on-error", test === "test-only" && !profile.testOnlyEdits);
}

export function editData(call: Call): void {
  const parameters = new Parameters(call.operation, ["datastore", "default-operation", "config"]);
  const name = nmdaDatastore(call.router, parameters);
  if (name !== "running" && name !== "candidate" && name !== "startup")
    throw new RpcError("invalid-value", `${name} cannot be edited`);
  edit(call, name, parameters, "rollback-on-error", false);
}

function edit(call: Call, target: Datastore, parameters: Parameters, onError: ErrorOption, testOnly: boolean): void {
  const { router } = call;
  checkWritable(call, target);
  const edits = readEdits(router, parameters.required("config"));
  const before = router.stores[target];
  const { tree, errors } = apply(router, before, edits, {
    defaultOperation: parameters.oneOf("default-operation", DEFAULT_OPERATIONS) ?? "merge",
    continueOnError: onError === "continue-on-error",
  });
  if (testOnly) {
    if (errors.length === 0) router.stores.check(tree);
  } else if (errors.length === 0) {
    router.stores.write(target, tree);
  } else if (onError !== "rollback-on-error") {
    router.stores.keepPartialEdit(target, tree);
  }
  if (errors.length > 0) throw new AggregateError(errors);

  const entries = listEntriesIn(edits);
  for (const { operation, path } of target === "candidate" && !testOnly ? entries : [])
    if (operation === "delete" || operation === "remove") router.stores.deleted.add(path);
  if (router.profile.crashesOnApostrophe && entries.some(hasApostrophe)) call.afterReply(() => router.reboot());
}

export function copyConfig(call: Call): void {
  const { router } = call;
  const parameters = new Parameters(call.operation, ["target", "source"]);
  const target = datastoreIn(router, parameters.required("target"));
  const source = sourceOf(router, parameters);
  if (source === target) throw new RpcError("invalid-value", "The source and the target are the same");
  checkWritable(call, target);
  router.stores.write(target, typeof source === "string" ? router.stores[source] : source);
}

export function deleteConfig(call: Call): void {
  const target = datastoreIn(call.router, new Parameters(call.operation, ["target"]).required("target"));
  if (target !== "startup") throw new RpcError("invalid-value", "Only startup can be deleted");
  checkWritable(call, target);
  call.router.stores.startup = call.router.stores.factoryDefault;
}

export function validate({ router, operation }: Call): void {
  const source = sourceOf(router, new Parameters(operation, ["source"]));
  if (typeof source === "string") router.stores.validate(source);
  else router.stores.check(source);
}

function checkWritable({ router, session }: Call, target: Datastore): void {
  if (target === "running" && !router.profile.writableRunning) throw notSupported("writes to running");
  router.stores.refuseIfLocked(target, session.id);
}

/** A datastore, or a whole configuration given in the request. */
function sourceOf(router: Router, parameters: Parameters): Datastore | Tree {
  const source = parameters.required("source");
  if (onlyChild(source).name !== "config") return datastoreIn(router, source);
  const edits = readEdits(router, onlyChild(source));
  const { tree, errors } = apply(router, {}, edits, { defaultOperation: "merge", continueOnError: false });
  if (errors.length > 0) throw new AggregateError(errors);
  return tree;
}

function readEdits({ model, profile }: Router, config: XmlElement): EditNode[] {
  return new EditReader(profile).children(model.root, [], config.children);
}

export function apply(
  { model, profile }: Router,
  before: Tree,
  edits: readonly EditNode[],
  options: Omit<EditOptions, "defaultsExist">,
): ReturnType<typeof applyEdit> {
  const defaultsExist = profile.withDefaults === "report-all";
  const { tree, errors } = applyEdit(model, before, edits, { ...options, defaultsExist });
  return { tree: hashPasswords(model, dropInapplicable(model, before, tree)), errors };
}

function listEntriesIn(edits: readonly EditNode[]): EditNode[] {
  return edits.flatMap((each) => [...(each.node.kind === "list" ? [each] : []), ...listEntriesIn(each.children)]);
}

function hasApostrophe({ path }: EditNode): boolean {
  return Object.values(path.at(-1)?.keys ?? {}).some((key) => String(key).includes("'"));
}

// Which operations a device has, and those that deal with locks, commits and sessions (RFC 6241 sections 7 and 8).
import type { XmlElement } from "../../lib/model/xml/element.js";
import type { CommitRequest } from "../commits.js";
import type { Profile } from "../profile.js";
import { RpcError } from "../rpc-error.js";
import { datastoreIn, type Call, type Handler } from "./call.js";
import { action, actionName, rpc } from "./invoke.js";
import { BASE, notSupported, OK, Parameters, YANG } from "./messages.js";
import { get, getConfig, getData, getSchema, MONITORING, NMDA } from "./read.js";
import { copyConfig, deleteConfig, editConfig, editData, validate } from "./write.js";

const DEFAULT_CONFIRM_TIMEOUT = 600;

const OPERATIONS = new Map<string, [handler: Handler, offered?: (profile: Profile) => unknown]>([
  [`${BASE} get`, [get]],
  [`${BASE} get-config`, [getConfig]],
  [`${BASE} edit-config`, [editConfig]],
  [`${BASE} copy-config`, [copyConfig]],
  [`${BASE} delete-config`, [deleteConfig]],
  [`${BASE} lock`, [lock]],
  [`${BASE} unlock`, [unlock]],
  [`${BASE} close-session`, [closeSession]],
  [`${BASE} kill-session`, [killSession]],
  [`${BASE} validate`, [validate, (profile) => profile.validate]],
  [`${BASE} commit`, [commit, (profile) => profile.candidate]],
  [`${BASE} discard-changes`, [discardChanges, (profile) => profile.candidate]],
  [`${BASE} cancel-commit`, [cancelCommit, (profile) => profile.confirmedCommit === "1.1"]],
  [`${MONITORING} get-schema`, [getSchema, (profile) => profile.getSchema]],
  [`${NMDA} get-data`, [getData, (profile) => profile.nmda]],
  [`${NMDA} edit-data`, [editData, (profile) => profile.nmda]],
  [`${YANG} action`, [action, (profile) => profile.actions]],
]);

export function perform(call: Call): readonly XmlElement[] {
  const { namespace, name } = call.operation;
  const [handler, offered] = OPERATIONS.get(`${namespace} ${name}`) ?? [rpc];
  if (offered && !offered(call.router.profile)) throw notSupported(name);
  return handler(call) ?? OK;
}

/** The request's name in the log and for faults. */
export function stepName({ router, session, operation }: Call): string {
  if (operation.name === "action") return actionName(router.model, operation);
  if (operation.name !== "commit") return operation.name;
  const has = (parameter: string): boolean => operation.children.some(({ name }) => name === parameter);
  return !has("confirmed") && (has("persist-id") || router.commits.awaits(session.id)) ? "confirm" : "commit";
}

function lock({ router, session, operation }: Call): void {
  const target = datastoreIn(router, new Parameters(operation, ["target"]).required("target"));
  router.commits.refuseLockIfPending(target, session.id);
  router.stores.lock(target, session.id);
}

function unlock({ router, session, operation }: Call): void {
  router.stores.unlock(datastoreIn(router, new Parameters(operation, ["target"]).required("target")), session.id);
}

function commit(call: Call): void {
  call.router.commits.commit(call.session.id, commitRequest(call));
}

function commitRequest({ router: { profile }, base11, operation }: Call): CommitRequest {
  const persists = profile.confirmedCommit === "1.1" && (base11 || !profile.persistNeedsBase11);
  const parameters = new Parameters(operation, [
    ...(profile.confirmedCommit ? ["confirmed", "confirm-timeout"] : []),
    ...(persists ? ["persist", "persist-id"] : []),
  ]);
  const timeout = parameters.positive("confirm-timeout") ?? DEFAULT_CONFIRM_TIMEOUT;
  return {
    timeout: parameters.optional("confirmed") && timeout,
    persist: parameters.text("persist"),
    persistId: parameters.text("persist-id"),
  };
}

function cancelCommit({ router, session, operation }: Call): void {
  router.commits.cancel(session.id, new Parameters(operation, ["persist-id"]).text("persist-id"));
}

function discardChanges({ router, session }: Call): void {
  router.stores.refuseIfLocked("candidate", session.id);
  router.stores.discard();
}

function closeSession(call: Call): void {
  call.afterReply(() => call.router.endSession(call.session));
}

function killSession({ router, session, operation }: Call): void {
  const parameters = new Parameters(operation, ["session-id"]);
  parameters.required("session-id");
  const id = parameters.positive("session-id");
  const victim = [...router.sessions.keys()].find((each) => each.id === id);
  if (!victim || victim === session) throw new RpcError("invalid-value", "No other session has that id");
  router.endSession(victim);
}

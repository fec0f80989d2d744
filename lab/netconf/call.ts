import type { XmlElement } from "../../lib/model/xml/element.js";
import type { Datastore } from "../datastores.js";
import type { Router, SessionInfo } from "../router.js";
import { RpcError } from "../rpc-error.js";
import { BASE, onlyChild } from "./messages.js";

/** One request, on its way through the device. */
export interface Call {
  readonly router: Router;
  readonly session: SessionInfo;
  readonly base11: boolean;
  readonly operation: XmlElement;
  afterReply(effect: () => void): void;
}

/** Returns the content of the reply, or nothing for ok. Throws an RpcError, or an AggregateError of them. */
export type Handler = (call: Call) => readonly XmlElement[] | void;

/** The datastore that a source or target parameter names. */
export function datastoreIn({ stores }: Router, parameter: XmlElement): Datastore {
  const { name, namespace } = onlyChild(parameter);
  const datastore = stores.names.find((each) => each === name && namespace === BASE);
  if (!datastore) throw new RpcError("invalid-value", `This device has no datastore ${name}`);
  return datastore;
}

/** An rpc-error with every field of RFC 6241 section 4.3. */
export interface RpcError {
  readonly type?: string;
  readonly tag?: string;
  readonly severity: string;
  readonly appTag?: string;
  readonly path?: string;
  readonly message?: string;
  readonly info?: Readonly<Record<string, string>>;
}

export type DeviceErrorKind =
  /** No session could be opened; nothing was sent. */
  | "unreachable"
  /** The connection broke, or no usable reply came: the request may have taken effect. */
  | "lost"
  /** Someone else holds a lock or has uncommitted edits; trying again may work. */
  | "busy"
  /** The device answered with an error. */
  | "refused"
  | "login"
  | "host-key"
  /** The device, or its settings, cannot do what was asked; trying again will not help. */
  | "unsupported";

/** Its message names the cause and the next step, without the device's name, wire text or credentials. */
export class DeviceError extends Error {
  override readonly name = "DeviceError";

  constructor(
    readonly kind: DeviceErrorKind,
    message: string,
    readonly rpcErrors: readonly RpcError[] = [],
  ) {
    super(message);
  }
}

/** On whose behalf a request runs. The front end vouches for it; the worker decides what it may do. */
export type Caller =
  /** At the command line. Whoever can read the state folder is not held back by roles. */
  | { readonly kind: "operator"; readonly name: string }
  /** One of `access.principals`, whose roles are looked up anew each time. */
  | { readonly kind: "principal"; readonly name: string }
  /** The subject of a verified OAuth token, with the roles that it claims. */
  | { readonly kind: "oauth"; readonly name: string; readonly roles: readonly string[] };

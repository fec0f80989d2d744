/** A failure that the user can fix. Its message names the cause and the next step, and is shown with no stack trace. */
export class UserError extends Error {
  override readonly name = "UserError";
  readonly expose = true;
}

/** Any error can ask for that treatment by setting `expose`. */
export function isExposed(error: unknown): error is Error {
  return error instanceof Error && "expose" in error && error.expose === true;
}

/** Exit status 2: the command line itself must change. */
export class UsageError extends UserError {}

// The log of a worker or an HTTP server: one JSON object a line, on standard error.
import { destination, pino, stdTimeFunctions } from "pino";
import { isExposed } from "../config/user-error.js";

/** An error's other members can hold a request or a row, and so can the message of one that nobody foresaw. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { name: type, message, stack = "", code } = error as NodeJS.ErrnoException;
  if (isExposed(error)) return { type, message };
  const frames = stack.slice(stack.indexOf(message) + message.length).match(/^ +at .*/gm) ?? [];
  return { type, code, frames: frames.map((frame) => frame.trim()) };
}

export const log = pino(
  {
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { error: describeError },
  },
  // A full disk must not end the process, nor fill its memory.
  destination({ dest: 2, sync: true, maxLength: 1 << 20 }).on("error", () => {}),
);

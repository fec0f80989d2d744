// Progress on standard error: one line that changes on a terminal, and a line for each change in a log.
import { clearStatusLine, printable, progress, setStatusLine } from "../output.js";
import { isScreen } from "./lines.js";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;

export async function live<T>(first: string, work: (update: (text: string) => void) => Promise<T>): Promise<T> {
  let shown = first;
  if (!isScreen(process.stderr)) {
    return work((text) => {
      if (text !== shown) progress((shown = text));
    });
  }
  const started = Date.now();
  const timer = setInterval(() => {
    const elapsed = Date.now() - started;
    const line = `${FRAMES[Math.floor(elapsed / FRAME_MS) % FRAMES.length]} ${Math.floor(elapsed / 1000)} s  ${shown}`;
    setStatusLine(printable(line).replaceAll(/\s/g, " "));
  }, FRAME_MS);
  try {
    return await work((text) => (shown = text));
  } finally {
    clearInterval(timer);
    clearStatusLine();
  }
}

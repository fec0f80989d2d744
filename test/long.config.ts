// Runs that take minutes, each with a command of its own.
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/**/*.long.ts"], fileParallelism: false, testTimeout: 2 * 3600_000, hookTimeout: 300_000 },
});

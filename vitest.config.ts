import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Much of the time goes on waiting for timers and other processes, so even two cores keep two files busy.
    maxWorkers: Math.max(2, availableParallelism() >> 1),
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

// npm run chaos. CHAOS_SEED and CHAOS_TRANSACTIONS give other runs.
import { describe, expect, test } from "vitest";
import { BLOWS, type Mutation } from "./product.js";
import { runChaos } from "./run.js";

const seed = process.env.CHAOS_SEED ?? "1";
const transactions = Number(process.env.CHAOS_TRANSACTIONS ?? 2000);
const say = (line: string) => void process.stderr.write(`${line}\n`);

test(`${transactions} transactions, seed ${seed}`, async () => {
  const kinds = [...BLOWS, "outage" as const];
  const blows = Array.from({ length: Math.ceil(transactions / 100) }, (_, index) => kinds[index % kinds.length]!);
  const { violations, ...figures } = await runChaos({
    seed,
    transactions,
    rate: 0.004,
    blows,
    workers: 2,
    onProgress: say,
  });
  say(JSON.stringify(figures));
  expect(violations).toEqual([]);
  expect(figures.faults).toBeGreaterThanOrEqual(transactions / 2);
  expect(figures.statuses.success).toBeGreaterThan(transactions / 2);
});

describe("the checker finds a false report", () => {
  const bite = async (mutation: Mutation, rate: number, kills: number) => {
    const blows = Array.from({ length: kills }, () => "kill worker" as const);
    const { violations } = await runChaos({
      seed,
      transactions: kills > 0 ? 60 : 300,
      rate,
      blows,
      workers: 1,
      mutation,
    });
    say(`${violations.length} violations, the first: ${violations[0]?.slice(0, 500)}`);
    expect(violations.join("\n")).toMatch(/ended as|has \{|ran the action/);
  };

  test("without the read-back", () =>
    bite(
      {
        file: "activities/saga/apply.js",
        find: /const missing = unit\.changes\.find\(/,
        put: "const missing = [].find(",
      },
      0.01,
      0,
    ));

  test("without the journal entry before each write", () => {
    const put =
      '$& if (["committing", "confirming", "sending"].includes(journal.state) && !journal.error && !journal.lapses) return Promise.resolve(true);';
    return bite({ file: "lib/store/units.js", find: /record\(key, id, fence, journal\) \{/, put }, 0, 2);
  });
});

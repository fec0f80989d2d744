// Part of npm run chaos: the time from killing the worker after a commit to the next request on that device.
import { expect, test } from "vitest";
import { describeEth0, useRig } from "../support/rig.js";

const rig = useRig();

test("a change resumes within 10 s of a killed worker", async () => {
  const [r1] = await rig.freshLab();
  const seconds: number[] = [];
  for (const trial of [1, 2, 3]) {
    const kill = async () => {
      await rig.kill("worker");
      const killedAt = performance.now();
      r1!.inject({ on: "get", do: () => void seconds.push(Math.round(performance.now() - killedAt) / 1000) });
    };
    r1!.inject({ on: "commit", when: "after", do: kill });
    expect((await rig.client.execute(describeEth0("group:all", `trial ${trial}`))).status).toBe("success");
  }
  process.stderr.write(`resumed after ${seconds.join(", ")} s\n`);
  expect(seconds.filter((each) => each < 10).length).toBe(3);
});

import { expect, test } from "vitest";
import { describeEth0, useRig } from "../support/rig.js";

const rig = useRig();

test("a commit that needs two accounts is refused by a dry run", async () => {
  await rig.freshLab({ count: 1 });
  const own = rig.lab!.inventory.r1!;
  rig.configure({ r1: { ...own, write_credentials: [{ key_file: own.key_file, subtrees: ["/naim-lab:system"] }] } });
  const hostname = { operation: "update", target: "/naim-lab:system/hostname", values: "a" };
  const { errors } = await rig.client.dryRun(
    [describeEth0("r1", "new"), hostname].map((each) => ({ ...each, order: 1 })),
  );
  expect(errors).toMatchObject([{ devices: ["r1"], message: expect.stringContaining("One commit cannot write both") }]);
});

test("a refused unlock is a warning in the report", async () => {
  const [r1] = await rig.freshLab({ count: 1 });
  r1!.inject({ on: "unlock", do: "refuse" });
  expect(await rig.client.execute(describeEth0("r1", "new"))).toMatchObject({
    status: "success",
    warnings: [expect.stringContaining("unlock")],
  });
});

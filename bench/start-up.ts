import { atMost, median, medianOf, ms, row, run, timed, under } from "./measure.js";
import { describeEth0, type Stand } from "./stand.js";

export async function startUp(stand: Stand): Promise<void> {
  stand.configure((await stand.startLab({ count: 1 })).inventory);
  await stand.naim("device", "sync");
  await stand.naim("engine", "stop");
  const empty = await medianOf(15, () => run(process.execPath, ["-e", ""]));
  for (const args of [["--help"], ["validate", stand.write("request.json", describeEth0("r1"))]]) {
    const time = await medianOf(15, () => stand.naim(...args));
    row(`\`naim ${args[0]}\``, ms(time), `empty Node ${ms(empty)}`, atMost(time / empty, 3));
  }
  const answers = [];
  for (let round = 0; round < 5; round++) {
    let client: Awaited<ReturnType<Stand["connect"]>> | undefined;
    answers.push(await timed(async () => (client = await stand.connect()).listTools()));
    await client?.close();
    await stand.naim("engine", "stop");
  }
  row(
    "`naim serve` answering its first requests, engine stopped",
    ms(median(answers)),
    "",
    under(median(answers), 1000),
  );
}

// Keeps each device's model in step with the device. Like devices share one fetch and one compilation.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { Worker } from "node:worker_threads";
import { DeviceError } from "../../lib/devices/device-error.js";
import { folderStamp } from "../../lib/devices/fetch-yang.js";
import type { ModuleEntry, Session, Traits, YangSource } from "../../lib/devices/session.js";
import { listNames } from "../../lib/ir/errors.js";
import type { DeviceFacts } from "../../lib/ir/fleet.js";
import { DOCUMENT_VERSION } from "../../lib/model/document/document.js";
import type { Models } from "../../lib/store/models.js";

export interface CompileJob {
  readonly folder: string;
  readonly sources: readonly YangSource[];
  readonly modules: readonly ModuleEntry[];
}

const hashOf = (content: unknown): string =>
  createHash("sha256")
    .update(JSON.stringify([DOCUMENT_VERSION, content]))
    .digest("hex")
    .slice(0, 32);

function canonical(modules: readonly ModuleEntry[]): ModuleEntry[] {
  return modules
    .map(({ name, revision, features, implemented }) => ({
      name,
      revision,
      features: features.toSorted(),
      implemented,
    }))
    .sort((a, b) => (`${a.name}@${a.revision}` < `${b.name}@${b.revision}` ? -1 : 1));
}

function abilities(traits: Traits): Omit<DeviceFacts, "model" | "moduleSetId"> {
  return {
    readable: traits.readable,
    writable: traits.writable,
    confirmedCommit: traits.confirmedCommit !== "none",
    startup: traits.startup,
  };
}

/** The module sets that one `naim device sync` has fetched again. */
export type Refresh = Set<string>;

export class ModelSync {
  private readonly underWay = new Map<string, Promise<string>>();

  constructor(
    private readonly models: Models,
    /** Part of what makes two devices alike. */
    private readonly yangFolderOf: (device: string) => string | undefined,
  ) {}

  /** The device's facts as of this session. No request is made unless its modules may have changed. */
  async ensure(
    device: string,
    session: Session,
    known: DeviceFacts | undefined,
    refresh?: Refresh,
  ): Promise<DeviceFacts> {
    const isCurrent = !refresh && known?.moduleSetId === session.moduleSetId;
    const model = isCurrent ? known.model : await this.modelOf(device, session, refresh);
    const facts = { model, moduleSetId: session.moduleSetId, ...abilities(session.traits) };
    if (refresh || !isDeepStrictEqual(facts, known)) await this.models.setFacts(device, facts);
    return facts;
  }

  private async modelOf(device: string, session: Session, refresh: Refresh | undefined): Promise<string> {
    const modules = canonical(await session.listModules());
    const moduleSet = hashOf([modules, await folderStamp(this.yangFolderOf(device))]);
    for (;;) {
      const running = this.underWay.get(moduleSet);
      if (!running) break;
      // If the device that was asked first has failed, this one is asked instead.
      const model = await running.catch(() => undefined);
      if (model) return model;
    }
    const work = this.lookUpOrFetch(moduleSet, modules, session, refresh).finally(() =>
      this.underWay.delete(moduleSet),
    );
    this.underWay.set(moduleSet, work);
    return work;
  }

  private async lookUpOrFetch(
    moduleSet: string,
    modules: readonly ModuleEntry[],
    session: Session,
    refresh: Refresh | undefined,
  ): Promise<string> {
    const cached = refresh && !refresh.has(moduleSet) ? undefined : await this.models.modelFor(moduleSet);
    if (cached) return cached;
    const { sources, missing } = await session.fetchYang(modules);
    if (sources.length === 0) {
      throw new DeviceError(
        "unsupported",
        `The device gives none of its YANG (${listNames(missing)}). Set yang_dir to a folder that holds it.`,
      );
    }
    const model = hashOf([modules, sources.map(({ text }) => hashOf(text)).sort()]);
    if (!this.models.has(model)) await compile({ folder: this.models.pathOf(model), sources, modules });
    await this.models.setModelFor(moduleSet, model);
    refresh?.add(moduleSet);
    return model;
  }
}

async function compile(job: CompileJob): Promise<void> {
  await once(new Worker(new URL("compile-thread.js", import.meta.url), { workerData: job }), "exit");
}

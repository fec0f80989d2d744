// Compiled models, and which device has which.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { DeviceFacts, Fleet } from "../ir/fleet.js";
import { chunks } from "../ir/plan/stages.js";
import type { Inventory } from "../ir/request/devices.js";
import { type Annotations, loadAnnotations, SHIPPED_ANNOTATIONS } from "../model/annotations/load.js";
import { openModel } from "../model/open-model.js";
import type { Model } from "../model/schema.js";
import { type Database, ROWS_PER_STATEMENT } from "./database.js";
import type { ModelFolders } from "./model-folders.js";

/** In a model's folder: why modules were left out. */
export const PROBLEMS_FILE = "problems.json";
/** Beside it: the flaws that were tolerated, and what cannot be checked. */
export const WARNINGS_FILE = "warnings.json";

/** The part of the configuration that decides what the models are. */
export interface ModelSettings extends Inventory {
  readonly annotations: readonly string[];
}

/** Changes when a file in the folders does. */
function stampOf(folders: readonly string[]): string {
  const files = folders
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)));
  return JSON.stringify([folders, files.map((file) => [file, statSync(file, { throwIfNoEntry: false })?.ctimeMs])]);
}

export class Models {
  private shelf?: { readonly stamp: string; readonly annotations: Annotations; readonly models: Map<string, Model> };

  constructor(
    private readonly db: Database,
    private readonly folders: ModelFolders,
  ) {}

  pathOf(hash: string): string {
    return this.folders.pathOf(hash);
  }

  has(hash: string): boolean {
    return this.folders.has(hash);
  }

  problems(hash: string): string[] {
    return this.linesIn(hash, PROBLEMS_FILE);
  }

  warnings(hash: string): string[] {
    return this.linesIn(hash, WARNINGS_FILE);
  }

  private linesIn(hash: string, file: string): string[] {
    return JSON.parse(readFileSync(join(this.pathOf(hash), file), "utf8")) as string[];
  }

  private shelfFor(folders: readonly string[]): NonNullable<Models["shelf"]> {
    const stamp = stampOf(folders);
    if (this.shelf?.stamp !== stamp)
      this.shelf = { stamp, annotations: loadAnnotations([SHIPPED_ANNOTATIONS, ...folders]), models: new Map() };
    return this.shelf;
  }

  annotations(settings: ModelSettings): Annotations {
    return this.shelfFor(settings.annotations).annotations;
  }

  /** A change under way must not be held up because someone is halfway through editing an annotation. */
  opener(settings: ModelSettings): Fleet["open"] {
    try {
      return this.openerOf(this.shelfFor(settings.annotations));
    } catch (error) {
      if (this.shelf) return this.openerOf(this.shelf);
      throw error;
    }
  }

  private openerOf({ annotations, models }: NonNullable<Models["shelf"]>): Fleet["open"] {
    return (hash) => {
      const model = models.get(hash) ?? openModel(this.pathOf(hash), { annotate: annotations.annotate });
      models.set(hash, model);
      return model;
    };
  }

  /** What is known of those of `devices` that have been synced. */
  async facts(devices: readonly string[]): Promise<Map<string, DeviceFacts>> {
    const select = (names: string[]): Promise<{ name: string; facts: string }[]> =>
      this.db.read.selectFrom("devices").select(["name", "facts"]).where("name", "in", names).execute();
    const rows = (await Promise.all(chunks(devices, ROWS_PER_STATEMENT).map(select))).flat();
    const known = rows.map(({ name, facts }) => [name, JSON.parse(facts) as DeviceFacts] as const);
    const hashes = [...new Set(known.map(([, { model }]) => model))];
    await this.folders.fetch(hashes);
    const present = new Set(hashes.filter((hash) => this.has(hash)));
    return new Map(known.filter(([, { model }]) => present.has(model)));
  }

  async fleet(settings: ModelSettings, devices: readonly string[]): Promise<Fleet> {
    return {
      devices: settings.devices,
      groups: settings.groups,
      facts: await this.facts(devices),
      open: this.openerOf(this.shelfFor(settings.annotations)),
      leftOut: (hash) =>
        this.problems(hash).flatMap((line) => /([\w.-]+?)(?:@[\d-]+)?(?:\.yang)?:\d+: /.exec(line)?.[1] ?? []),
    };
  }

  /** When each device was last synced, in epoch milliseconds. */
  async syncTimes(): Promise<Map<string, number>> {
    const rows = await this.db.read.selectFrom("devices").select(["name", "synced_at"]).execute();
    return new Map(rows.map(({ name, synced_at }) => [name, synced_at]));
  }

  async setFacts(name: string, facts: DeviceFacts): Promise<void> {
    const values = { facts: JSON.stringify(facts), synced_at: Date.now() };
    await this.db.write((sql) =>
      sql
        .insertInto("devices")
        .values({ name, ...values })
        .onConflict((conflict) => conflict.column("name").doUpdateSet(values))
        .execute(),
    );
  }

  /** The model that was compiled for a list of modules, features and deviations. */
  async modelFor(moduleSet: string): Promise<string | undefined> {
    const hash = (
      await this.db.read.selectFrom("module_sets").select("model").where("id", "=", moduleSet).executeTakeFirst()
    )?.model;
    if (hash) await this.folders.fetch([hash]);
    return hash && this.has(hash) ? hash : undefined;
  }

  async setModelFor(id: string, model: string): Promise<void> {
    await this.folders.publish(model);
    await this.db.write((sql) =>
      sql
        .insertInto("module_sets")
        .values({ id, model })
        .onConflict((conflict) => conflict.column("id").doUpdateSet({ model }))
        .execute(),
    );
  }
}

// What only an operator at the command line can do: freeze, secrets, the sealing key and the audit trail.
import { UserError } from "../config/user-error.js";
import type { AuditEntry } from "../ir/audit-event.js";
import type { AuditFilter, Verdict } from "../store/audit.js";
import type { Backend } from "./backend.js";

const SECRET_NAME = /^[\w.-]{1,100}$/;

export class Security {
  constructor(private readonly backend: Backend) {
    backend.requireOperator();
  }

  /** Stops all new writes. A change that is being made is undone; one that waits goes on waiting. */
  async freeze(reason: string): Promise<void> {
    // First, and whether or not the trail can be written.
    await (await this.backend.store()).flags.set("freeze", reason);
    await this.backend.audit("command", { command: "freeze", reason });
  }

  /** False if there was no freeze. */
  async unfreeze(): Promise<boolean> {
    const { flags, transactions } = await this.backend.store();
    await this.backend.audit("command", { command: "unfreeze" });
    const wasFrozen = await flags.remove("freeze");
    for (const { key, state } of await transactions.unfinished()) if (state.gate) await this.backend.wake(key);
    return wasFrozen;
  }

  async setSecret(name: string, value: string): Promise<void> {
    if (!SECRET_NAME.test(name))
      throw new UserError('A secret\'s name is up to 100 letters, digits, ".", "_" and "-".');
    if (value === "") throw new UserError("The secret is empty. Type it when asked, or pipe it in.");
    await this.backend.audit("command", { command: "secret set", name });
    await (await this.backend.store()).secrets.set(name, value);
  }

  async removeSecret(name: string): Promise<void> {
    if (!(await (await this.backend.store()).secrets.remove(name)))
      throw new UserError(`There is no secret "${name}". "naim secret list" names them.`);
    await this.backend.audit("command", { command: "secret remove", name });
  }

  async secretNames(): Promise<string[]> {
    return (await this.backend.store()).secrets.names();
  }

  /** Returns how many values were sealed again. */
  async rotateKey(): Promise<number> {
    await this.backend.audit("command", { command: "key rotate" });
    return (await this.backend.store()).rotateKey();
  }

  async *auditTrail(filter: AuditFilter): AsyncGenerator<AuditEntry> {
    yield* (await this.backend.store()).audit.entries(filter);
  }

  async verifyAudit(anchor?: string): Promise<Verdict> {
    return (await this.backend.store()).audit.verify(anchor);
  }
}

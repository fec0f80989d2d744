// Starts and signals naim's workflows. Loading Temporal's client takes a while, so import this only when needed.
import { randomUUID } from "node:crypto";
import { Client, Connection, WorkflowNotFoundError } from "@temporalio/client";
import type { Config } from "../config/config.js";
import { UserError } from "../config/user-error.js";
import {
  type DeviceCheck,
  type SyncFailure,
  type SyncInput,
  type TransactionInput,
  WAKE_SIGNAL,
  WORKFLOWS,
} from "../ir/messages.js";

/** A workflow task on a worker that has died is given to another after this. */
const WORKFLOW_TASK_TIMEOUT = "4s";

export class Workflows {
  private constructor(
    private readonly client: Client,
    private readonly taskQueue: string,
  ) {}

  static async connect(address: string, { namespace, task_queue }: Config["temporal"]): Promise<Workflows> {
    const connection = await Connection.connect({ address }).catch((cause: unknown) => {
      throw new UserError(`The Temporal server at ${address} does not answer. Start it, or correct temporal.address.`, {
        cause,
      });
    });
    return new Workflows(new Client({ connection, namespace }), task_queue);
  }

  /** Does nothing if the transaction's workflow is running. */
  async start(key: string): Promise<void> {
    const input: TransactionInput = { key };
    await this.client.workflow.start(WORKFLOWS.transaction, {
      workflowId: key,
      taskQueue: this.taskQueue,
      args: [input],
      workflowIdConflictPolicy: "USE_EXISTING",
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
    });
  }

  async state(key: string): Promise<"running" | "closed" | "unknown"> {
    try {
      return (await this.client.workflow.getHandle(key).describe()).status.name === "RUNNING" ? "running" : "closed";
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return "unknown";
      throw error;
    }
  }

  wake(key: string): Promise<void> {
    return this.client.workflow.getHandle(key).signal(WAKE_SIGNAL);
  }

  sync(input: SyncInput): Promise<SyncFailure[]> {
    return this.execute("sync", input);
  }

  check(devices: readonly string[]): Promise<DeviceCheck[]> {
    return this.execute("check", devices);
  }

  private execute<Result>(kind: "sync" | "check", input: unknown): Promise<Result> {
    return this.client.workflow.execute(WORKFLOWS[kind], {
      workflowId: `${kind}-${randomUUID()}`,
      taskQueue: this.taskQueue,
      args: [input],
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
      workflowExecutionTimeout: "30 minutes",
    });
  }

  close(): Promise<void> {
    return this.client.connection.close();
  }
}

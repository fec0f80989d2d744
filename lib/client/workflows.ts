// Starts and signals naim's workflows. Loading Temporal's client takes a while, so import this only when needed.
import { randomUUID } from "node:crypto";
import {
  Client,
  Connection,
  type ConnectionLike,
  isGrpcServiceError,
  ServiceError,
  WorkflowNotFoundError,
  type WorkflowOptions,
} from "@temporalio/client";
import type { Config } from "../config/config.js";
import { UserError } from "../config/user-error.js";
import {
  type Caption,
  type DeviceCheck,
  type SyncFailure,
  type SyncInput,
  type TransactionInput,
  UNDER_WAY_SIGNAL,
  WAKE_SIGNAL,
  WORKFLOWS,
} from "../ir/messages.js";
import { count } from "../ir/report/report.js";
import { SEARCH_ATTRIBUTES, type Searchable } from "../ir/search-attributes.js";
import { requireServerName, targetOf } from "./target.js";

/** A workflow task on a worker that has died is given to another after this. */
const WORKFLOW_TASK_TIMEOUT = "4s";

const PROBE_MS = 10_000;
const INVALID_ARGUMENT = 3;

/** Numbers of temporal.api.enums.v1.IndexedValueType. */
const INDEXED_TYPES = { KEYWORD: 2, KEYWORD_LIST: 7 };

/** How a transaction appears in Temporal's UI from its start. */
export interface Label extends Searchable {
  readonly summary: string;
}

export interface Start {
  readonly key: string;
  readonly label: Label;
}

function isInvalid(error: unknown): boolean {
  const cause = error instanceof ServiceError ? error.cause : error;
  return isGrpcServiceError(cause) && Number(cause.code) === INVALID_ARGUMENT;
}

export class Workflows {
  private constructor(
    private readonly client: Client,
    private readonly taskQueue: string,
    private readonly isEager = false,
  ) {}

  /** On a worker's own connection, so that this worker gets the first task of each workflow that it starts. */
  eager(connection: ConnectionLike): Workflows {
    return new Workflows(new Client({ connection, namespace: this.client.options.namespace }), this.taskQueue, true);
  }

  static async connect(address: string, settings: Config["temporal"]): Promise<Workflows> {
    const { connection: options, namespace } = targetOf(address, settings);
    requireServerName(options);
    const connection = await Connection.connect(options).catch((cause: unknown) => {
      const next = "Start it, or correct temporal.address and the TEMPORAL_ variables for TLS and the API key.";
      throw new UserError(`The Temporal server at ${options.address} does not answer or refuses us. ${next}`, {
        cause,
      });
    });
    return new Workflows(new Client({ connection, namespace }), settings.task_queue);
  }

  /** Rejects unless the server answers and has the namespace. */
  async probe(): Promise<void> {
    const { connection, workflowService, options } = this.client;
    const { namespace } = options;
    await connection
      .withDeadline(Date.now() + PROBE_MS, () => workflowService.describeNamespace({ namespace }))
      .catch((cause: unknown) => {
        const next = "Check that it runs, that it has this namespace, and that naim may use it.";
        throw new UserError(`Temporal does not answer for the namespace ${namespace}. ${next}`, { cause });
      });
  }

  /** Does nothing if the transaction's workflow is running. */
  async start(key: string, label?: Label): Promise<void> {
    const input: TransactionInput = { key };
    const start = (more: Partial<WorkflowOptions>): Promise<unknown> =>
      this.client.workflow.start(WORKFLOWS.transaction, {
        workflowId: key,
        taskQueue: this.taskQueue,
        args: [input],
        workflowIdConflictPolicy: "USE_EXISTING",
        requestEagerStart: this.isEager,
        workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
        staticSummary: label?.summary ?? "Taken up again, after a fault or by an operator",
        ...more,
      });
    const typedSearchAttributes = label && [
      { key: SEARCH_ATTRIBUTES.principal, value: label.principal },
      ...(label.devices.length > 0 ? [{ key: SEARCH_ATTRIBUTES.device, value: [...label.devices] }] : []),
    ];
    // A cluster that lacks the attributes refuses them.
    await start({ typedSearchAttributes }).catch((error: unknown) =>
      isInvalid(error) ? start({}) : Promise.reject(error),
    );
  }

  /** Asks by way of a query, since Temporal Cloud does not let clients list search attributes. */
  async isSearchable(): Promise<boolean> {
    const terms = Object.values(SEARCH_ATTRIBUTES).map(({ name }) => `${name} = "-"`);
    return this.client.workflow.count([`WorkflowId = "-"`, ...terms].join(" AND ")).then(
      () => true,
      (error: unknown) => (isInvalid(error) ? false : Promise.reject(error)),
    );
  }

  async addSearchAttributes(): Promise<void> {
    const types = Object.values(SEARCH_ATTRIBUTES).map(({ name, type }) => [name, INDEXED_TYPES[type]]);
    await (this.client.connection as Connection).operatorService.addSearchAttributes({
      namespace: this.client.options.namespace,
      searchAttributes: Object.fromEntries(types),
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

  showUnderWay(key: string, { devices, text }: Caption): Promise<void> {
    return this.client.workflow.getHandle(key).signal(UNDER_WAY_SIGNAL, devices?.["0/0"], text);
  }

  sync(input: SyncInput): Promise<SyncFailure[]> {
    return this.execute("sync", input, `Fetch the YANG of ${count(input.devices.length, "device")}`);
  }

  check(devices: readonly string[]): Promise<DeviceCheck[]> {
    return this.execute("check", devices, `Check ${count(devices.length, "device")}`);
  }

  private execute<Result>(kind: "sync" | "check", input: unknown, staticSummary: string): Promise<Result> {
    return this.client.workflow.execute(WORKFLOWS[kind], {
      workflowId: `${kind}-${randomUUID()}`,
      taskQueue: this.taskQueue,
      args: [input],
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
      staticSummary,
      workflowExecutionTimeout: "30 minutes",
    });
  }

  close(): Promise<void> {
    return this.client.connection.close();
  }
}

// What this process counts for Prometheus. No label names a device or a caller, so their number stays small.
import { Counter, Gauge, Histogram } from "prom-client";

const buckets = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600];

const seconds = <Label extends string>(name: string, help: string, ...labelNames: Label[]): Histogram<Label> =>
  new Histogram({ name: `naim_${name}_seconds`, help, labelNames, buckets });

const total = <Label extends string>(name: string, help: string, ...labelNames: Label[]): Counter<Label> =>
  new Counter({ name: `naim_${name}_total`, help, labelNames });

export const metrics = {
  transactions: total("transactions", "Transactions that ended on this worker.", "outcome"),
  transactionTime: seconds("transaction_duration", "From the request to the report.", "outcome"),
  stepTime: seconds("step_duration", "One attempt at an activity.", "step"),
  steps: new Gauge({ name: "naim_steps_running", help: "Activities under way.", labelNames: ["step"] }),
  workerWait: seconds("worker_wait", "From the scheduling of an activity to its start."),
  leaseWait: seconds("lease_wait", "One turn in the queue for a transaction's devices."),
  logins: total("device_logins", "Logins to devices.", "result"),
  requestTime: seconds("http_request_duration", "Requests to the MCP server.", "status"),
};

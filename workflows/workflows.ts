// The entry point of the workflow bundle.
export { syncModels } from "./sync-models.js";
export { transaction } from "./transaction.js";

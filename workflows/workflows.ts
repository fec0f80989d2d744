// The entry point of the workflow bundle.
export { checkDevices } from "./check-devices.js";
export { syncModels } from "./sync-models.js";
export { transaction } from "./transaction.js";

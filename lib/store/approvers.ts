// Whose signatures count. With no approvers configured, it is whoever can read the state folder's own key.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { publicKeyOf } from "../ir/approval/signature.js";

interface ApprovalSettings {
  readonly state: string;
  readonly approval: { readonly two_person?: boolean; readonly approvers?: Readonly<Record<string, string>> };
}

export const localKeyFile = ({ state }: ApprovalSettings): string => join(state, "approver.key");

/** Public keys by name. */
export function approversOf(settings: ApprovalSettings): Readonly<Record<string, string>> {
  const file = localKeyFile(settings);
  return settings.approval.approvers ?? (existsSync(file) ? { operator: publicKeyOf(readFileSync(file, "utf8")) } : {});
}

/** Why nothing can be approved as things are, if so. */
export function missingApprovers({ approval }: ApprovalSettings): string | undefined {
  if (!approval.two_person || new Set(Object.values(approval.approvers ?? {})).size >= 2) return undefined;
  return 'Nothing can be approved: approval.two_person needs two keys in approval.approvers. Each approver makes one with "naim approver NAME".';
}

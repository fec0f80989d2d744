// What kind of device to be: the capabilities that it offers, and how it departs from the RFCs.
import type { ErrorTag } from "./rpc-error.js";

export type DefaultsMode = "explicit" | "trim" | "report-all";

const CAPABILITIES = {
  protocol: "netconf" as "netconf" | "restconf",
  yangPatch: true,
  etags: true,
  logins: ["publickey", "password"] as ("publickey" | "password" | "keyboard-interactive")[],
  base10: true,
  base11: true,
  candidate: true,
  writableRunning: true,
  startup: false,
  /** Version 1.0 has neither persist nor cancel-commit. */
  confirmedCommit: "1.1" as "1.1" | "1.0" | false,
  validate: true,
  rollbackOnError: true,
  xpath: true,
  /** The basic mode of RFC 6243. Without the capability the device behaves as "explicit". */
  withDefaults: "explicit" as DefaultsMode | false,
  /** "1.0" has only /modules-state. A device without NMDA has no more than that. */
  yangLibrary: "1.1" as "1.1" | "1.0" | false,
  monitoring: true,
  getSchema: true,
  nmda: true,
  actions: true,
};

const STANDARD = {
  /** After a validate of the candidate, a commit applies its deletes and nothing else. */
  validateLosesEdits: false,
  /** Constraints are checked at each edit of the candidate, not only at validate and commit. */
  checksCandidateAtEdit: false,
  testOnlyEdits: false,
  ignoresInsert: false,
  trimsStrings: false,
  /** An edit with an apostrophe in a list key is answered, and then the device restarts. */
  crashesOnApostrophe: false,
  /** A commit fails if the candidate has deleted a list entry and created it again. */
  refusesRecreation: false,
  /** An XPath filter must use each module's own prefix. */
  xpathNeedsOwnPrefix: false,
  /** get-data returns all of operational, whatever was asked. */
  getDataIgnoresParameters: false,

  discardsCandidateOnUnlock: true,
  dirtyCandidateTag: "lock-denied" as ErrorTag,
  lockedEditTag: "in-use" as ErrorTag,
  /** What other sessions can lock while a confirmed commit is pending (RFC 6241 section 7.5). */
  lockableWhilePending: ["candidate", "startup"],

  persistNeedsBase11: false,
  extendsFromNewSession: true,
  /** When a lock on running makes the device skip a rollback. */
  lockStopsRollback: "never" as "never" | "always" | "persistent-timeout",
  /** The confirm timer fires only after this many seconds without a request. */
  timerNeedsQuiet: 0,
  /** A rollback leaves the change in the candidate, from where the next commit applies it again. */
  rollbackKeepsCandidate: false,
  /** The answer to a persist-id when nothing is pending; "ok" makes it a plain commit. */
  lateConfirm: "invalid-value" as ErrorTag | "ok",
  /** A wrong persist-id is answered with ok, and the rollback that follows empties running. */
  wrongPersistIdWipes: false,
  /** A confirming commit also commits whatever is in the candidate. */
  confirmCommitsCandidate: true,
  /** A confirm that is refused with in-use makes the change permanent all the same. */
  refusedConfirmSticks: false,

  /** TLS is refused to a client that offers no ALPN. */
  needsAlpn: false,
  /** YANG Patch is announced, and answered with 501. */
  refusesYangPatch: false,
  /** A list of one entry, such as `errors.error`, is sent as an object. */
  unwrapsSingleEntries: false,
  /** A DELETE of what is absent gets 409 and data-missing, not 404. */
  deleteOfAbsentConflicts: false,
  /** A RESTCONF write goes through the candidate, and so commits whatever others left there. */
  writesThroughCandidate: false,
};

export type Profile = Readonly<typeof CAPABILITIES & typeof STANDARD>;

/** As observed on netconfd 2.13, netopeer2 2.4.5 and clixon 7.8.0. */
export const PERSONALITIES = {
  standard: {},
  netconfd: {
    yangLibrary: "1.0",
    actions: false,
    validateLosesEdits: true,
    checksCandidateAtEdit: true,
    ignoresInsert: true,
    trimsStrings: true,
    crashesOnApostrophe: true,
    refusesRecreation: true,
    xpathNeedsOwnPrefix: true,
    getDataIgnoresParameters: true,
    dirtyCandidateTag: "resource-denied",
    lockableWhilePending: [],
    persistNeedsBase11: true,
    lockStopsRollback: "always",
    timerNeedsQuiet: 1,
    lateConfirm: "operation-failed",
  },
  netopeer2: {
    dirtyCandidateTag: "operation-failed",
    lockedEditTag: "lock-denied",
    extendsFromNewSession: false,
    lockStopsRollback: "persistent-timeout",
    refusedConfirmSticks: true,
  },
  clixon: {
    testOnlyEdits: true,
    discardsCandidateOnUnlock: false,
    lockedEditTag: "lock-denied",
    lockableWhilePending: ["candidate", "running", "startup"],
    rollbackKeepsCandidate: true,
    lateConfirm: "ok",
    wrongPersistIdWipes: true,
    confirmCommitsCandidate: false,
    etags: false,
    needsAlpn: true,
    refusesYangPatch: true,
    unwrapsSingleEntries: true,
    deleteOfAbsentConflicts: true,
    writesThroughCandidate: true,
  },
} satisfies Record<string, Partial<Profile>>;

export type Personality = keyof typeof PERSONALITIES;

export type ProfileOptions = Partial<Profile> & { readonly personality?: Personality };

/** The options over their personality, less the capabilities that depend on one that is off. */
export function profileOf({ personality = "standard", ...options }: ProfileOptions): Profile {
  const profile: Profile = { ...CAPABILITIES, ...STANDARD, ...PERSONALITIES[personality], ...options };
  return {
    ...profile,
    nmda: profile.nmda && profile.yangLibrary !== false,
    yangLibrary: profile.yangLibrary && (profile.nmda ? profile.yangLibrary : "1.0"),
    confirmedCommit: profile.candidate && profile.confirmedCommit,
    getSchema: profile.monitoring && profile.getSchema,
  };
}

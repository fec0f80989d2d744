// Namespaces that the protocol itself uses.
export const BASE = "urn:ietf:params:xml:ns:netconf:base:1.0";
export const YANG = "urn:ietf:params:xml:ns:yang:1";

export const IETF_MODULE = "urn:ietf:params:xml:ns:yang:";
export const DATASTORES = `${IETF_MODULE}ietf-datastores`;
export const MONITORING = `${IETF_MODULE}ietf-netconf-monitoring`;
export const NMDA = `${IETF_MODULE}ietf-netconf-nmda`;
export const WITH_DEFAULTS = `${IETF_MODULE}ietf-netconf-with-defaults`;
export const YANG_LIBRARY = `${IETF_MODULE}ietf-yang-library`;

import type { Model, SchemaNode } from "../../lib/model/schema.js";

/** A YANG 1.1 module whose prefix is its name. */
export function module(name: string, body: string): string {
  return `module ${name} { yang-version 1.1; namespace "urn:${name}"; prefix ${name};\n${body}\n}`;
}

export function nodeAt(model: Model, path: string): SchemaNode | undefined {
  const members = path.split("/").slice(1);
  return members.reduce<SchemaNode | undefined>((node, member) => node?.child(member), model.root);
}

/** Between them they use every statement of the language. */
export const SAMPLES = [
  `module kinds {
    yang-version 1.1; namespace "urn:kinds"; prefix k;
    organization "Example"; contact "Nobody <n@example.com>"; reference "None";
    description "Types and groupings.

                 # Not a heading, *nor* [a link](x) or \\"quote\\" \\\\ <b>";
    revision 2020-01-01; revision 2021-01-01 { description "Second."; }
    extension note { argument text { yin-element true; } }
    extension flag;
    k:note "of the module";
    feature fast; feature faster { if-feature fast; }
    identity medium; identity wired { base medium; } identity cheap;
    identity copper { base wired; base cheap; if-feature fast; status deprecated; }
    typedef percent { type uint8 { range "0..100"; } units "%"; default 50; }
    typedef half { type percent { range "min..60"; } }
    typedef word { type string { length "1..max"; pattern '[a-z\\-]+' { error-message "Lower case."; } } }
    typedef colour { type enumeration { enum red; enum green { value 10; description "Go."; } enum "light blue"; } }
    grouping endpoint {
      typedef port { type uint16; default 0x50; }
      leaf address { type word { pattern "x.*" { modifier invert-match; } } }
      leaf port { type port; }
      container limits { leaf rate { type decimal64 { fraction-digits 2; range "-1.5 .. 1.50 | 7"; } } }
      choice transport { default tcp; leaf tcp { type empty; } case udp { leaf checksum { type boolean; } } }
    }
  }`,
  `module box {
    yang-version 1.1; namespace "urn:box"; prefix b;
    import kinds { prefix t; revision-date 2021-01-01; }
    include box-events;
    container box {
      t:flag;
      must "count(link) < 10" { error-message "Too many."; error-app-tag many; }
      leaf medium { type identityref { base t:medium; } default t:wired; }
      leaf load { type t:half; }
      leaf colour { type t:colour { enum green; } }
      leaf-list tag { type union { type int8; type t:word; } default 1; default one; ordered-by user; max-elements 4; }
      leaf flags { type bits { bit up; bit down { position 4; } bit lost; } }
      leaf blob { type binary { length 4; } status obsolete; }
      leaf pointer { type instance-identifier { require-instance false; } }
      leaf first { type leafref { path "../b:link/b:address"; } }
      list link {
        key "address port"; unique "limits/rate transport/udp/checksum"; min-elements 1;
        uses t:endpoint;
        action reset { input { must "delay < 5"; leaf delay { type uint8; mandatory true; } } }
        notification flapped { anydata detail; }
      }
      container local { presence "On."; uses t:endpoint; }
      container remote {
        uses t:endpoint {
          when "derived-from-or-self(../medium, 't:wired')"; if-feature "t:fast and (t:faster or not t:fast)";
          refine port { default 8080; must ". > 1"; description "Refined."; }
          refine limits { config false; }
          augment transport { when "../load = 1"; leaf sctp { type empty; } }
        }
      }
      anyxml raw;
    }
    rpc reboot { output { leaf at { type stamp; } } }
  }`,
  `submodule box-events {
    yang-version 1.1; belongs-to box { prefix own; }
    typedef stamp { type uint64; units seconds; }
    notification started { leaf at { type own:stamp; } }
    augment "/own:box" { leaf events { type uint32; config false; } }
  }`,
  `module vendor {
    yang-version 1.1; namespace "urn:vendor"; prefix t;
    import box { prefix x; } import kinds { prefix k; }
    identity fibre { base k:wired; }
    augment "/x:box/x:link" { when "../x:medium = 't:fibre'"; container optics { leaf power { type int8; mandatory true; } } }
    augment "/x:box/x:link/t:optics" { leaf lane { type uint8; } }
    augment "/x:box/x:local/x:transport" { container quic; }
    augment "/x:box/x:local/x:transport/t:quic/t:quic" { leaf streams { type uint8; } }
    augment "/x:reboot/x:input" { leaf force { type boolean; } }
    deviation "/x:box/x:raw" { deviate not-supported; }
    deviation "/x:box/x:local/x:port" { deviate replace { type uint8; } deviate add { default 7; must ". != 9"; } }
    deviation "/x:box" { deviate delete { must "count(link) < 10"; } }
    deviation "/x:box/x:tag" { deviate replace { max-elements unbounded; } deviate delete { default one; } }
  }`,
];

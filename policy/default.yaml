# What needs a person's approval. To change it, copy this file and name the copy in approval.policy.
#
# A change is held if any rule matches any node that it writes or removes, or any rpc or action that it sends.
# A rule matches when all of its members do:
#   operations         write, rpc, action
#   names              words in the name of the node or of any node above it: "access list" matches ipv4-access-list
#   keys               a key on the way to the node, in any letter case; * stands for any text
#   risk               the node's risk, from its annotations
#   whole_tree         a top-level tree is deleted or replaced
#   unrestorable       it is a secret whose earlier value the device did not show
#   more_devices_than  the transaction changes more devices than this
# Nodes that are annotated as harmless, such as an interface's description, match only whole_tree.
version: 1

# Vendors that put everything under one node: its children count as top-level trees too.
roots: [configuration, configure, native, System]

rules:
  - reason: It sends an rpc or action
    operations: [rpc, action]

  - reason: It changes AAA or users
    names:
      [aaa, nacm, user, users, username, userext, login, password, secret, authentication, authorization, accounting,
       radius, tacacs, tacplus, ldap, privilege, rbac, keystore, truststore, key chain, key chains, keychain, keychains, pki,
       crypto, certificate, certificates, security, role, roles, pathz, authz, ntp keys]

  - reason: It changes an ACL or a firewall
    names:
      [acl, acls, ace, aces, access list, access lists, access group, access class, firewall, filter, filters,
       object group, control plane, copp, nat, traffic policy, defined sets, applications, protection policies]

  - reason: It changes routing
    names:
      [routing, router, route, routes, rib, protocols, bgp, ospf, ospfv2, ospfv3, ospf3, isis, rip, ripng, eigrp, bfd,
       mpls, ldp, rsvp, pim, evpn, vrf, vrfs, vprn, vrrp, hsrp, standby, network instance, network instances,
       ni name, lne name, prefix list, prefix lists, prefix set, policy options, default gateway, urib, inst]

  - reason: It changes the management path
    names:
      [management, mgmt, mgmteth, ssh, sshd, telnet, netconf, restconf, gnmi, grpc, http, https, json rpc, snmp, vty,
       tty, console, services, yang, bof, boot, bootz, tls, ndk server, openflow, event handler]

  - reason: It changes a management interface
    keys: ["mgmt*", "management*", "meth0*", "fxp0*", "em0*", "me0*", "vme*", "re*:mgmt*", "ma1", "oob*"]

  - reason: It changes which configuration groups apply, and they can hold anything
    names: [apply groups]

  - reason: It changes data that is annotated as high risk
    risk: high

  - reason: It removes or replaces a whole top-level tree
    whole_tree: true

  - reason: It overwrites a secret that could not be restored
    unrestorable: true

  - reason: It changes more than ten devices
    more_devices_than: 10

"""Drives lab devices with ncclient. Arguments: the lab as JSON, then the name of one check."""

import json
import sys
import time
from contextlib import contextmanager

from ncclient import manager
from ncclient.operations import RPCError
from ncclient.transport import ssh
from ncclient.transport.errors import AuthenticationError
from ncclient.xml_ import to_ele

ssh.TICK = 0.002  # ncclient otherwise waits up to 100 ms before each send.

LAB = json.loads(sys.argv[1])
NS = {
    "nc": "urn:ietf:params:xml:ns:netconf:base:1.0",
    "if": "urn:ietf:params:xml:ns:yang:ietf-interfaces",
    "lab": "urn:naim:lab",
    "yang": "urn:ietf:params:xml:ns:yang:1",
    "ncm": "urn:ietf:params:xml:ns:yang:ietf-netconf-monitoring",
    "lib": "urn:ietf:params:xml:ns:yang:ietf-yang-library",
    "nmda": "urn:ietf:params:xml:ns:yang:ietf-netconf-nmda",
    "ds": "urn:ietf:params:xml:ns:yang:ietf-datastores",
    "sysds": "urn:ietf:params:xml:ns:yang:ietf-system-datastore",
    "fd": "urn:ietf:params:xml:ns:yang:ietf-factory-default",
}
XMLNS = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NS.items())


def connect(name="r1", **login):
    device = LAB["inventory"][name]
    with open(device["known_hosts"]) as known_hosts:
        host_key = known_hosts.readline().split()[2]
    return manager.connect(
        host=device["host"], port=device["port"], username=device["username"], hostkey_b64=host_key,
        allow_agent=False, look_for_keys=False, timeout=20, **(login or {"key_filename": device["key_file"]}),
    )


def equal(actual, expected):
    assert actual == expected, f"{actual!r} is not {expected!r}"


@contextmanager
def refused(tag):
    caught = []
    try:
        yield caught
    except RPCError as error:
        equal(error.tag, tag)
        caught.append(error)
    else:
        raise AssertionError(f"expected {tag}")


def texts(reply, xpath):
    return [node.text for node in to_ele(reply.xml).xpath(xpath, namespaces=NS)]


def interfaces(body):
    return f'<interfaces xmlns="{NS["if"]}">{body}</interfaces>'


def interface(name, body="", attributes=""):
    return interfaces(f"<interface {attributes}><name>{name}</name>{body}</interface>")


def lab(name, body):
    return f'<{name} xmlns="{NS["lab"]}">{body}</{name}>'


def edit(session, body, target="candidate", **options):
    session.edit_config(f"<nc:config {XMLNS}>{body}</nc:config>", target=target, **options)


def set_mtu(session, value, target="candidate"):
    edit(session, interface("eth0", f"<mtu>{value}</mtu>"), target)


def mtu(session, source="running", **options):
    return "".join(texts(session.get_config(source, **options), "//if:interface[if:name='eth0']/if:mtu"))


def send(session, name, body=""):
    return session.dispatch(to_ele(f"<{name} {XMLNS}>{body}</{name}>"))


def persist_id(session, name, token):
    send(session, f"nc:{name}", f"<nc:persist-id>{token}</nc:persist-id>")


def eventually(read, expected):
    deadline = time.monotonic() + 15
    while read() != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    equal(read(), expected)


def logins():
    equal(mtu(connect()), "1500")
    equal(mtu(connect(password=LAB["password"])), "1500")
    try:
        connect(password="wrong")
    except AuthenticationError:
        return
    raise AssertionError("a wrong password was accepted")


def framings():
    # ncclient fails on a read that ends inside a character, so only the start has any above ASCII.
    note = "é € 😀 " + "## &amp; " * 10000 + "end"
    for name, chunked in (("r1", True), ("old", False)):
        session = connect(name)
        equal("urn:ietf:params:netconf:base:1.1" in session.server_capabilities, chunked)
        edit(session, interface("eth0", f"<description>{note}</description>"), "running")
        equal(texts(session.get_config("running"), "//if:description"), [note.replace("&amp;", "&")])


def locks():
    first, second = connect(), connect()
    first.lock("candidate")
    with refused("lock-denied") as caught:
        second.lock("candidate")
    assert f">{first.session_id}<" in caught[0].info
    for attempt in (lambda: set_mtu(second, 9000), second.commit, second.discard_changes):
        with refused("in-use"):
            attempt()
    with refused("operation-failed"):
        second.unlock("candidate")
    set_mtu(first, 9000)
    with refused("invalid-value"):
        second.kill_session(second.session_id)
    second.kill_session(first.session_id)
    equal(mtu(second, "candidate"), "1500")
    set_mtu(second, 2000)
    with refused("lock-denied"):
        second.lock("candidate")
    second.discard_changes()
    second.lock("candidate")


def candidate_and_startup():
    session = connect("saving")
    set_mtu(session, 9000)
    session.validate("candidate")
    equal((mtu(session), mtu(session, "candidate")), ("1500", "9000"))
    session.commit()
    equal((mtu(session), mtu(session, "startup")), ("9000", "1500"))
    session.copy_config("running", "startup")
    equal(mtu(session, "startup"), "9000")
    session.delete_config("startup")
    equal(mtu(session, "startup"), "1500")
    with refused("operation-not-supported"):
        set_mtu(session, 2000, "running")


def confirmed_commit():
    session, watcher = connect(), connect()
    set_mtu(session, 9000)
    session.commit(confirmed=True, timeout="600")
    equal(mtu(watcher), "9000")
    with refused("in-use"):
        watcher.commit()
    with refused("lock-denied"):
        watcher.lock("running")
    set_mtu(session, 9100)
    session.commit(confirmed=True, timeout="1")
    eventually(lambda: mtu(watcher), "1500")

    set_mtu(session, 2000)
    session.commit(confirmed=True)
    session.commit()
    set_mtu(session, 3000)
    session.commit(confirmed=True)
    session.close_session()
    eventually(lambda: mtu(watcher), "2000")


def persist():
    for value, ending in ((9000, "commit"), (2000, "cancel-commit")):
        first = connect()
        set_mtu(first, value)
        first.commit(confirmed=True, persist="token")
        first.close_session()
        second = connect()
        equal(mtu(second), str(value))
        with refused("invalid-value"):
            persist_id(second, ending, "other")
        persist_id(second, ending, "token")
        equal(mtu(second), "9000")
        with refused("invalid-value"):
            persist_id(second, ending, "token")


def filters():
    session = connect()
    edit(session, interface("eth1", "<mtu>9000</mtu>") + lab("system", "<hostname>a</hostname>"), "running")
    leaves = lambda criteria: texts(session.get_config("running", criteria), "//nc:data//*[not(*)]")
    equal(leaves(("subtree", interface("eth1"))), ["eth1", "true", "9000"])
    equal(leaves(("subtree", interface("eth1", "<mtu/>"))), ["eth1", "9000"])
    equal(leaves(("subtree", interface("eth9"))), [])
    equal(leaves(("subtree", interfaces("<interface><name/></interface>"))), ["eth0", "eth1"])
    equal(leaves(("subtree", interfaces("<interface><mtu>1500</mtu><name/></interface>"))), ["eth0", "1500"])
    equal(leaves(("subtree", "<system/>")), ["a"])
    equal(leaves(("subtree", '<system xmlns="urn:other"/>')), [])
    equal(leaves(("xpath", ({"x": NS["if"]}, "/x:interfaces/x:interface[x:mtu > 2000]/x:enabled"))), ["eth1", "true"])
    with refused("invalid-value"):
        leaves(("xpath", "/interfaces["))


def schemas():
    session = connect()
    reply = session.get()
    listed = texts(reply, "//lib:module-set/lib:module/lib:name")
    assert {"ietf-interfaces", "naim-lab", "ietf-netconf-nmda"} <= set(listed)
    equal(texts(reply, "//lib:modules-state/lib:module/lib:name"), listed)
    equal(texts(reply, "//ncm:schema/ncm:identifier"), listed)
    for name in listed:
        assert session.get_schema(name, format="yang").data.startswith(f"module {name} {{")
    with refused("invalid-value"):
        session.get_schema("naim-lab", version="1999-01-01")


def state():
    session = connect()
    edit(session, interface("eth1", "<enabled>false</enabled>"), "running")
    session.lock("running")
    reply = session.get()
    equal(texts(reply, "//if:oper-status"), ["up", "down"])
    equal(texts(reply, "//ncm:session/ncm:username"), ["admin"])
    equal(len(texts(reply, "//ncm:session/ncm:login-time")), 1)
    equal(texts(reply, "//ncm:locked-by-session"), [session.session_id])
    equal(texts(session.get_config("running"), "//if:oper-status"), [])
    edit(session, lab("system", "<user><name>ann</name><password>hunter2</password></user>"), "running")
    hashed = texts(session.get_config("running"), "//lab:password")
    assert hashed[0].startswith("$5$") and "hunter2" not in hashed[0]
    edit(session, lab("system", f"<user><name>ann</name><password>{hashed[0]}</password></user>"), "running")
    equal(texts(session.get_config("running"), "//lab:password"), hashed)


def errors():
    session = connect()
    rule = lambda body: lab("acls", f"<acl><name>a</name><rule><name>r</name>{body}</rule></acl>")
    for tag, body in (
        ("invalid-value", interface("eth0", "<mtu>67</mtu>")),
        ("unknown-element", interface("eth0", "<speed>1</speed>")),
        ("unknown-element", interface("eth0", "<oper-status>up</oper-status>")),
        ("unknown-namespace", '<system xmlns="urn:other"/>'),
        ("missing-element", interfaces("<interface><mtu>1500</mtu><name>eth0</name></interface>")),
        ("bad-attribute", interface("eth0", "", 'nc:operation="erase"')),
        ("data-exists", interface("eth0", "", 'nc:operation="create"')),
        ("data-missing", interface("eth9", "", 'nc:operation="delete"')),
        ("data-missing", interface("eth0", "<lab:acl>none</lab:acl>")),
        ("data-missing", lab("routes", "<route><vrf>v</vrf><prefix>10.0.0.0/8</prefix></route>")),
        ("missing-element", rule("")),
        ("unknown-element", rule("<action>deny</action><port>22</port>")),
    ):
        with refused(tag):
            edit(session, body, "running")
    with refused("data-missing"):
        edit(session, interface("eth9"), default_operation="none")
    with refused("operation-not-supported"):
        send(session, "lab:nothing")

    edit(session, interface("eth0", "<lab:ip-mtu>1501</lab:ip-mtu>"))
    for attempt in (lambda: session.validate("candidate"), session.commit):
        with refused("operation-failed") as caught:
            attempt()
        equal(caught[0].message, "ip-mtu may not exceed the interface's mtu.")
        assert caught[0].path.endswith("[ietf-interfaces:name='eth0']/naim-lab:ip-mtu"), caught[0].path


def error_options():
    session = connect()
    body = interface("eth9", "", 'nc:operation="delete"')
    body = interface("eth0", "<mtu>2000</mtu>") + body + interface("eth0", "<mtu>3000</mtu>")
    for option, left in (("rollback-on-error", "1500"), ("stop-on-error", "2000"), ("continue-on-error", "3000")):
        with refused("data-missing"):
            edit(session, body, error_option=option)
        equal(mtu(session, "candidate"), left)
    edit(session, interface("eth0", "<mtu>4000</mtu>"), test_option="test-only")
    equal(mtu(session, "candidate"), "3000")


def edits():
    session = connect()
    read = lambda xpath: texts(session.get_config("running"), xpath)
    rules = lambda body: edit(session, lab("acls", f"<acl><name>a</name>{body}</acl>"), "running")
    rule = lambda name, place="", body="": f"<rule {place}><name>{name}</name><action>deny</action>{body}</rule>"
    rules(rule("a") + rule("b", 'yang:insert="first"') + rule("c", """yang:insert="before" yang:key="[lab:name='a']" """))
    equal(read("//lab:rule/lab:name"), ["b", "c", "a"])
    rules(rule("b", 'yang:insert="last"') + rule("c", """yang:insert="after" yang:key="[lab:name='a']" """))
    equal(read("//lab:rule/lab:name"), ["a", "c", "b"])
    with refused("bad-attribute"):
        rules(rule("d", """yang:insert="after" yang:key="[lab:name='z']" """))
    servers = '<dns-server>1.1.1.1</dns-server><dns-server yang:insert="before" yang:value="1.1.1.1">2.2.2.2</dns-server>'
    edit(session, lab("system", servers), "running")
    equal(read("//lab:dns-server"), ["2.2.2.2", "1.1.1.1"])

    rules(rule("a", body="<protocol>lab:tcp</protocol><port>22</port>"))
    equal(read("//lab:port"), ["22"])
    rules(rule("a", body="<protocol>lab:icmp</protocol>"))
    equal(read("//lab:port"), [])
    for hop in ("<gateway>10.0.0.1</gateway>", "<interface>eth0</interface>"):
        edit(session, lab("routes", f"<route><vrf>v</vrf><prefix>10.0.0.0/8</prefix>{hop}</route>"), "running")
    equal(read("//lab:route/*"), ["v", "10.0.0.0/8", "eth0"])
    edit(session, interface("eth0", "<lab:tx-power>-3.50</lab:tx-power>", 'nc:operation="replace"'), "running")
    equal(read("//if:interface[1]/*"), ["eth0", "-3.5"])


def defaults():
    explicit, trim, report_all = connect(), connect("trim"), connect("report-all")
    equal((mtu(explicit), mtu(trim), mtu(report_all)), ("1500", "", "1500"))
    equal((mtu(explicit, with_defaults="trim"), mtu(trim, with_defaults="report-all")), ("", "1500"))
    delete = interface("eth0", '<mtu nc:operation="delete"/>')
    for session in (explicit, report_all):
        edit(session, delete, "running")
    equal((mtu(explicit), mtu(explicit, with_defaults="report-all"), mtu(report_all)), ("", "1500", "1500"))
    with refused("data-missing"):
        edit(trim, delete, "running")
    with refused("data-exists"):
        edit(report_all, interface("eth0", '<mtu nc:operation="create">9000</mtu>'), "running")


def nmda():
    session = connect()
    name = lambda datastore: f"<nmda:datastore>{datastore}</nmda:datastore>"
    read = lambda datastore, xpath, more="": texts(send(session, "nmda:get-data", name(datastore) + more), xpath)
    write = lambda datastore, body: send(session, "nmda:edit-data", f"{name(datastore)}<nmda:config>{body}</nmda:config>")
    write("ds:running", interface("eth2"))
    write("ds:candidate", interface("eth3"))
    for datastore, count in (("ds:running", 3), ("ds:intended", 3), ("ds:candidate", 4), ("fd:factory-default", 2)):
        equal(len(read(datastore, "//if:interface")), count)
    equal(read("sysds:system", "//lab:acl/lab:name"), ["control-plane"])
    only_eth2 = f"<nmda:subtree-filter>{interface('eth2')}</nmda:subtree-filter>"
    equal(read("ds:operational", "//if:interface/if:*", only_eth2), ["eth2", "true", "1500", "up"])
    state_only = only_eth2 + "<nmda:config-filter>false</nmda:config-filter>"
    equal(read("ds:operational", "//if:interface/if:*", state_only), ["eth2", "up"])
    equal(read("ds:running", "//if:name", "<nmda:xpath-filter>//if:interface[2]</nmda:xpath-filter>"), ["eth1"])
    for attempt in (lambda: write("ds:intended", interface("eth4")), lambda: read("ds:startup", "/*")):
        with refused("invalid-value"):
            attempt()


def rpcs_and_actions():
    session = connect()
    equal(texts(send(session, "lab:ping", "<lab:destination>192.0.2.1</lab:destination>"), "/*/*"), ["3", "3", "0.25"])
    with refused("missing-element"):
        send(session, "lab:ping")
    with refused("invalid-value"):
        send(session, "lab:ping", "<lab:destination>nowhere</lab:destination>")
    reset = lambda name: texts(send(session, "yang:action", interface(name, "<lab:reset-counters/>")), "/*/*")
    equal(reset("eth0"), texts(session.get(), "//if:interface[2]//lab:in-octets"))
    equal(reset("eth0"), ["0"])
    equal(texts(session.get(), "//lab:resets"), ["2", "0"])
    with refused("data-missing"):
        reset("eth9")
    send(session, "lab:restart")
    equal(texts(connect().get(), "//lab:boot-count"), ["2"])


globals()[sys.argv[2]]()

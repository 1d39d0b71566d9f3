"""Usage: nursery.py LIBRARY MODS_DIR

A game on ctypes, whose contract has every kind of field and whose threads misbehave.
"""

import ctypes
import json
import sys
import threading
import time
from ctypes import c_bool, c_char_p, c_uint32, c_uint64, c_void_p

CONTRACT = """
syntax = "proto3";
package nursery.v2;
import "outrigger/v1/options.proto";
option (outrigger.v1.game) = { id: "nursery", version: "0.3.0" };
message Events { oneof e { Tree grown = 4000 [(outrigger.v1.sdk) = {name: "grown", retained: true}]; } }
message Calls { oneof c {
  Tree graft = 70000 [(outrigger.v1.sdk) = {name: "trees.young.graft", answer: "nursery.v2.Tree"}];
} }
message Hooks { oneof h { Tree prune = 1000 [(outrigger.v1.sdk) = {name: "prune", answer: "nursery.v2.Tree"}]; } }
message Tree {
  enum Fruit { FRUIT_UNSPECIFIED = 0; FRUIT_RED_APPLE = 1; FRUIT_PEAR = 2; }
  message Branch { sint32 lean = 1; repeated float leaves = 2; }
  Fruit fruit = 1;
  map<uint32, Branch> branches = 2;
  oneof age { int64 planted_at = 3; string legend = 4; }
  optional bool watered = 5;
  bytes genes = 6;
  repeated string carvings = 7;
}
"""
TREE = {
    "fruit": "pear",
    "branches": {"3": {"lean": -4, "leaves": [0.1, 2.5]}},
    "plantedAt": -(2**53) + 1,
    "legend": None,
    "watered": False,
    "genes": "AP8Q",
    "carvings": ["\0", '"}\\', "木🌳"],
}

library = ctypes.CDLL(sys.argv[1])
for name, result, *parameters in [
    ("start", c_void_p, c_char_p),
    ("stop", None, c_void_p),
    ("last_error", c_char_p),
    ("emit", c_bool, c_void_p, c_char_p, c_char_p),
    ("ask", c_uint64, c_void_p, c_char_p, c_char_p, c_uint32),
    ("answer", c_bool, c_void_p, c_uint64, c_char_p),
    ("end_frame", None, c_void_p),
    ("poll", c_char_p, c_void_p),
    ("snapshot", c_char_p, c_void_p),
    ("control", c_char_p, c_void_p, c_char_p, c_char_p),
]:
    function = getattr(library, f"outrigger_{name}")
    function.restype, function.argtypes = result, parameters


def call(name, *arguments):
    encoded = (json.dumps(it, indent=1).encode() if isinstance(it, dict) else it for it in arguments)
    result = getattr(library, f"outrigger_{name}")(*encoded)
    assert result, library.outrigger_last_error()
    return result


def next_message():
    due = time.monotonic() + 80
    while not (message := library.outrigger_poll(host)):
        assert time.monotonic() < due, call("snapshot", host)
        library.outrigger_end_frame(host)
        time.sleep(0.002)
    return json.loads(message)


def meddle():
    while library.outrigger_snapshot(host) or b"two threads" in library.outrigger_last_error():
        library.outrigger_control(host, b"Game/GetState", b"{}")
        library.outrigger_emit(host, b"grown", b"{}")


host = call("start", {"contractText": CONTRACT, "mods": [sys.argv[2]]})
# Before the mod has started, which then passes back whatever it gets.
call("emit", host, b"grown", TREE)
query = next_message()
assert (query["name"], query["argument"]) == ("trees.young.graft", TREE), query
large = {**TREE, "carvings": ["x" * 100] * 300}
call("answer", host, query["request"], large)
assert next_message()["argument"] == large
ticket = call("ask", host, b"prune", TREE, 60_000)
answers = [{"mod": "echo", "value": TREE}]
assert next_message() == {"kind": "answers", "ticket": ticket, "answers": answers, "missed": []}

emitted = json.loads(call("control", host, b"Mods/Emit", {"event": {"grown": {"fruit": "FRUIT_PEAR", "legend": "old"}}}))
assert next_message()["argument"]["legend"] == "old", emitted

meddlers = [threading.Thread(target=meddle) for _ in range(3)]
for thread in meddlers:
    thread.start()
time.sleep(0.3)
library.outrigger_stop(host)
for thread in meddlers:
    thread.join()
print("ok")

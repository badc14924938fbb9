"""Times the grounding of rules over facts that are already loaded, then counts what they derived.

Arguments: the file of facts, and the file of rules.
"""
import sys
import time

import clingo

control = clingo.Control(["--warn=none"])
control.load(sys.argv[1])
control.ground([("base", [])])
with open(sys.argv[2], encoding="utf-8") as rules:
    control.add("rules", [], rules.read())

start = time.perf_counter()
control.ground([("rules", [])])
print("seconds", time.perf_counter() - start, sep="\t")

atoms = control.symbolic_atoms
for name, arity, _ in atoms.signatures:
    if arity < 3:
        print(name, sum(1 for _ in atoms.by_signature(name, arity)), sep="\t")

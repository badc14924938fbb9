"""Times serd's parser alone. The serdi program would also write every triple out again.

Argument: a .nt or .ttl file.
"""
import ctypes
import ctypes.util
import os
import shutil
import sys
import time

TURTLE, NTRIPLES = 1, 2
beside = os.path.join(os.path.dirname(shutil.which("serdi")), "..", "lib", "libserd-0.so.0")
serd = ctypes.CDLL(beside if os.path.exists(beside) else ctypes.util.find_library("serd-0"))
serd.serd_reader_new.restype = ctypes.c_void_p
syntax = TURTLE if sys.argv[1].endswith(".ttl") else NTRIPLES
reader = ctypes.c_void_p(serd.serd_reader_new(syntax, None, None, None, None, None, None))

start = time.perf_counter()
if serd.serd_reader_read_file(reader, os.fsencode(sys.argv[1])) != 0:
    sys.exit("serd could not read " + sys.argv[1])
print("seconds", time.perf_counter() - start, sep="\t")

"""Times Oxigraph.

load DIR FILE:            a durable bulk load into a new store.
count DIR:                the triples of a store.
query DIR FILE QUERY...:  each query's best time, with every row serialised, on disk or in memory.
"""
import pathlib
import sys
import time

from pyoxigraph import QueryResultsFormat, RdfFormat, Store


def loaded(store, path):
    store.bulk_load(path=path, format=RdfFormat.N_TRIPLES)
    return store


def answer(store, text):
    start = time.perf_counter()
    rows = store.query(text).serialize(format=QueryResultsFormat.TSV)
    return time.perf_counter() - start, rows.count(b"\n") - 1


action, directory, *arguments = sys.argv[1:]
if action == "load":
    start = time.perf_counter()
    loaded(Store(directory), arguments[0]).flush()
    print("seconds", time.perf_counter() - start, sep="\t")
elif action == "count":
    print("triples", len(Store(directory)), sep="\t")
else:
    stores = [loaded(Store(directory), arguments[0]), loaded(Store(), arguments[0])]
    stores[0].optimize()
    for path in map(pathlib.Path, arguments[1:]):
        text = path.read_text(encoding="utf-8")
        seconds, rows = min(answer(store, text) for store in stores for _ in range(7))
        print(path.stem + " seconds", seconds, sep="\t")
        print(path.stem + " rows", rows, sep="\t")

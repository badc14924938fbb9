"""Works a SPARQL endpoint with rdflib: rdflib_client.py URL TOKEN"""
import sys

from rdflib import RDF, RDFS, Graph, Literal, Namespace, plugin
from rdflib.plugins.stores.sparqlstore import SPARQLStore, SPARQLUpdateStore
from rdflib.query import ResultParser

# Older versions take a graph only as RDF/XML, which gyre does not write.
reads_turtle_answers = any(plugin.plugins("text/turtle", ResultParser))

url, token = sys.argv[1:]
ex = Namespace("http://example.org/")
name = Literal('Tom "é" <&>', lang="en")

for method, results in [("GET", "xml"), ("POST", "json"), ("POST_FORM", "xml")]:
    # Two stores, since rdflib 6 would send a query's form under the Content-Type of the update before it.
    store = SPARQLStore(url, method=method, returnFormat=results, headers={"Authorization": "Bearer " + token})
    graph = Graph(SPARQLUpdateStore(url, url, headers={"Authorization": "Bearer " + token}), identifier=ex.pets)
    graph.add((ex.Cat, RDFS.subClassOf, ex.Animal))
    graph.add((ex.tom, RDF.type, ex.Cat))
    graph.add((ex.tom, ex.name, name))
    assert len(Graph(store, identifier=ex.pets)) == 3

    rows = store.query("SELECT ?name { ?x a <http://example.org/Animal> ; <http://example.org/name> ?name }")
    assert [row[0] for row in rows] == [name], list(rows)
    if reads_turtle_answers:
        built = store.query("CONSTRUCT WHERE { ?x a <http://example.org/Animal> }")
        assert set(built.graph) == {(ex.tom, RDF.type, ex.Animal)}, set(built.graph)

    graph.remove((ex.tom, RDF.type, ex.Cat))
    assert store.query("ASK { ?x a <http://example.org/Animal> }").askAnswer is False
print("passed")

"""LangChain's add_graph_documents, with the change detection and clean-up that it leaves to its users.

A changed file's chunks are deleted and added again, and entities that nothing mentions are deleted. LangChain
records no source for a relationship or a value, so those cannot be withdrawn: the audit counts them as stale.
"""

import hashlib
import json

from langchain_core.documents import Document
from langchain_neo4j import Neo4jGraph
from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship

import setting
from extractor import extract

INDEXES = [
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:__Entity__) REQUIRE n.id IS UNIQUE",
    "CREATE INDEX IF NOT EXISTS FOR (n:Document) ON n.id",
    "CREATE INDEX IF NOT EXISTS FOR (n:Document) ON n.path",
    "CALL db.awaitIndexes()",
]
DELETE_CHUNKS = """
    MATCH (chunk:Document) WHERE chunk.path IN $paths
    WITH chunk, [(chunk)-[:MENTIONS]->(entity) | entity.id] AS mentioned
    DETACH DELETE chunk
    WITH mentioned UNWIND mentioned AS id
    RETURN collect(DISTINCT id) AS ids"""
DELETE_ORPHANS = """
    MATCH (entity:__Entity__) WHERE entity.id IN $ids AND NOT EXISTS { (entity)<-[:MENTIONS]-() }
    DETACH DELETE entity"""


def to_graph(path: str, chunk: str, text: str) -> GraphDocument:
    codes, links = extract(text)
    nodes = {}
    for entity, code in codes.items():
        kind, name = entity.split(":")
        nodes[entity] = Node(id=entity, type=kind, properties={"name": name} | ({"code": code} if code else {}))
    return GraphDocument(
        nodes=list(nodes.values()),
        relationships=[Relationship(source=nodes[start], type=link, target=nodes[end]) for start, link, end in links],
        source=Document(text, metadata={"id": chunk, "path": path}),
    )


def main() -> None:
    ledger = setting.STATE / "digests.json"
    before: dict[str, str] = json.loads(ledger.read_text()) if ledger.exists() else {}
    corpus = setting.read_corpus()
    now = {path: hashlib.sha256(content.encode()).hexdigest() for path, content in corpus.items()}
    differing = sorted(path for path in before.keys() | now.keys() if before.get(path) != now.get(path))
    if not differing:
        return

    with Neo4jGraph(setting.URI, "", "", refresh_schema=False, driver_config=setting.DRIVER_OPTIONS) as graph:
        if not before:
            for statement in INDEXES:
                graph.query(statement)
        # Told of the constraint, add_graph_documents does not sample the whole graph to look for it.
        graph.structured_schema = {"metadata": {"constraint": graph.query("SHOW CONSTRAINTS")}}
        [suspects] = graph.query(DELETE_CHUNKS, {"paths": differing})
        for path in filter(corpus.__contains__, differing):
            chunks = [to_graph(path, chunk, text) for chunk, text in setting.passages(path, corpus[path]).items()]
            graph.add_graph_documents(chunks, include_source=True, baseEntityLabel=True)
        graph.query(DELETE_ORPHANS, suspects)
    ledger.write_text(json.dumps(now))


if __name__ == "__main__":
    main()

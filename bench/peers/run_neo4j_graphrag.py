"""neo4j-graphrag's writer only inserts, so each run deletes the last one's graph and writes a new one.

Duplicates are merged in memory, which is much faster than the library's entity resolver.
"""

import asyncio
import sys

import neo4j
from neo4j_graphrag.components.kg_writer import Neo4jWriter
from neo4j_graphrag.components.types import Neo4jGraph, Neo4jNode, Neo4jRelationship

import setting
from extractor import extract

CLEAR = [
    "MATCH (:__KGBuilder__)-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 10000 ROWS",
    "MATCH (n:__KGBuilder__) CALL (n) { DELETE n } IN TRANSACTIONS OF 10000 ROWS",
]


def whole_graph() -> Neo4jGraph:
    nodes = []
    codes: dict[str, str | None] = {}
    links = []
    for path, content in setting.read_corpus().items():
        nodes.append(Neo4jNode(id=path, label="Document", properties={"path": path}))
        for chunk, text in setting.passages(path, content).items():
            nodes.append(Neo4jNode(id=chunk, label="Chunk", properties={"text": text}))
            facts = extract(text)
            links += [(chunk, "FROM_DOCUMENT", path), *facts.links]
            for entity, code in facts.codes.items():
                codes[entity] = codes.get(entity) or code
                links.append((entity, "FROM_CHUNK", chunk))
    for entity, code in codes.items():
        kind, name = entity.split(":")
        nodes.append(Neo4jNode(id=entity, label=kind, properties={"name": name} | ({"code": code} if code else {})))
    relationships = [Neo4jRelationship(start_node_id=a, type=link, end_node_id=b) for a, link, b in dict.fromkeys(links)]
    return Neo4jGraph(nodes=nodes, relationships=relationships)


def main() -> None:
    graph = whole_graph()
    with neo4j.GraphDatabase.driver(setting.URI, **setting.DRIVER_OPTIONS) as driver:
        with driver.session() as session:
            for statement in CLEAR:
                session.run(statement).consume()
        # clean_db would spend a pass over the graph on removing temporary ids that do no harm.
        writer = Neo4jWriter(driver, "neo4j", batch_size=5000, clean_db=False)
        outcome = asyncio.run(writer.run(graph))
    if outcome.status != "SUCCESS":
        sys.exit(f"neo4j-graphrag: {outcome.metadata}")


if __name__ == "__main__":
    main()

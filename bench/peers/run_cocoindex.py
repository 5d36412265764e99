"""CocoIndex, memoised at each level: the listing, a file, a paragraph, and a shard of the shared facts.

Each row must have one owning component, but many files state one entity. So files own their chunks and mentions,
while entities and links are gathered from all files and owned by shards, of which an edit redoes only a few.
A relation connects one pair of labels, so every entity is an `Entity` with a `type`.
"""

import asyncio
import zlib
from collections.abc import AsyncIterator

import cocoindex as coco
from cocoindex.connectors import localfs, neo4j

import setting
from extractor import extract

SHARDS = 256
LINK_TYPES = ["WORKS_AT", "MAKES", "BASED_IN", "KNOWS", "ABOUT"]
SERVER = coco.ContextKey[neo4j.ConnectionFactory]("server")

Tables = dict[str, neo4j.TableTarget]
Relations = dict[str, neo4j.RelationTarget]
Stated = tuple[list[tuple[str, str | None]], list[tuple[str, str, str]]]  # (entity, code) and (from, type, to)


@coco.lifespan
async def connect(environment: coco.EnvironmentBuilder) -> AsyncIterator[None]:
    environment.settings.db_path = setting.STATE / "cocoindex"
    server = neo4j.ConnectionFactory(setting.URI)
    environment.provide(SERVER, server)
    yield
    await server.close()


@coco.fn(memo=True)
def stated_in(text: str) -> Stated:
    codes, links = extract(text)
    return list(codes.items()), links


@coco.fn(memo=True)
async def declare_file(path: str, file: localfs.File, tables: Tables, relations: Relations) -> list[Stated]:
    tables["Document"].declare_record(row={"id": path})
    stated = []
    for chunk, text in setting.passages(path, await file.read_text()).items():
        tables["Chunk"].declare_record(row={"id": chunk, "text": text})
        relations["FROM_DOCUMENT"].declare_relation(from_id=chunk, to_id=path)
        stated.append(stated_in(text))
        for entity, _ in stated[-1][0]:
            relations["FROM_CHUNK"].declare_relation(from_id=entity, to_id=chunk)
    return stated


@coco.fn(memo=True)
def declare_shard(shard: Stated, tables: Tables, relations: Relations) -> None:
    codes, links = shard
    for entity, code in codes:
        kind, name = entity.split(":")
        tables["Entity"].declare_record(row={"id": entity, "type": kind, "name": name, "code": code})
    for start, link, end in links:
        relations[link].declare_relation(from_id=start, to_id=end)


def into_shards(paragraphs: list[Stated]) -> list[Stated]:
    codes: dict[str, str | None] = {}
    for stated, _ in paragraphs:
        for entity, code in stated:
            codes[entity] = codes.get(entity) or code
    shards: list[Stated] = [([], []) for _ in range(SHARDS)]
    for entity in sorted(codes):
        shards[zlib.crc32(entity.encode()) % SHARDS][0].append((entity, codes[entity]))
    for link in sorted({link for _, links in paragraphs for link in links}):
        shards[zlib.crc32("".join(link).encode()) % SHARDS][1].append(link)
    return shards


@coco.fn(memo=True)
async def declare_listing(listing: list[tuple[str, localfs.File]], tables: Tables, relations: Relations) -> None:
    mounts = [
        coco.use_mount(coco.component_subpath("file", path), declare_file, path, file, tables, relations)
        for path, file in listing
    ]
    paragraphs = [stated for file in await asyncio.gather(*mounts) for stated in file]
    await coco.mount_each(declare_shard, list(enumerate(into_shards(paragraphs))), tables, relations)


@coco.fn
async def declare_corpus() -> None:
    tables = {label: await neo4j.mount_table_target(SERVER, label) for label in ["Document", "Chunk", "Entity"]}
    shapes = [("Chunk", "FROM_DOCUMENT", "Document"), ("Entity", "FROM_CHUNK", "Chunk")]
    shapes += [("Entity", link, "Entity") for link in LINK_TYPES]
    relations = {link: await neo4j.mount_relation_target(SERVER, link, tables[a], tables[b]) for a, link, b in shapes}
    listing = [entry async for entry in localfs.walk_dir(setting.CORPUS, recursive=True).items()]
    await coco.use_mount(declare_listing, sorted(listing, key=lambda entry: entry[0]), tables, relations)


if __name__ == "__main__":
    with coco.runtime():
        coco.App("bench", declare_corpus).update_blocking()

// Package simulator holds one test: it plays seeded histories of edits, commands,
// crashes and losses against a real Neo4j, and checks the rules of
// docs/design.md after every step. It knows the product only through package
// sync, the graph's documented shape and the failpoint hook, so that the engine
// can change under it. CONTRIBUTING.md describes the steps.
package simulator

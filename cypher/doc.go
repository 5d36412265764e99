// Package cypher holds all Cypher text and does no I/O. It reads a model's MERGE
// replies into facts, names the statements that graph-sync runs, and keeps the
// list of internal labels.
//
// Text from a document or a model reaches a statement only as a parameter or as
// a validated, quoted name. The statements serve this program: their text and
// the shape of their rows may change in any release.
package cypher

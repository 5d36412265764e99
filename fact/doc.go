// Package fact is the vocabulary of graph-sync: what an upstream lists, what a
// document says, how entities are identified, and the rule that folds many
// claims into one value. It does no I/O.
package fact

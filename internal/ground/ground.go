// Package ground drops the entities that a model made up.
package ground

import "graphsync/fact"

// Version changes whenever Filter's results may.
const Version = "1"

// Filter is not written yet.
func Filter(reply fact.Reply, text, nameProperty string) fact.Reply { return reply }

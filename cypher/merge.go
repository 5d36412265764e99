package cypher

import (
	"errors"

	"graphsync/fact"
)

// ParseMerges reads a reply of MERGE statements into facts.
func ParseMerges(reply string) (fact.Reply, error) {
	return fact.Reply{}, errors.ErrUnsupported
}

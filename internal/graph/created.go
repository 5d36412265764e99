package graph

import (
	"hash/maphash"
	"sync"

	"graphsync/fact"
)

// createdBits takes 8 MB. At 3 million relationships, one new one in twenty is looked up in vain.
const createdBits = 1 << 26

// createdLinks spares a first load most look-ups of relationships, which between
// popular entities cost a scan. While a store that found its collection empty has
// made every revision, a relationship that it did not create does not exist. Each
// one sets a bit, so a clash or a rollback only costs a look-up.
type createdLinks struct {
	mu   sync.Mutex
	seed maphash.Seed
	// bits is nil if nothing is proven.
	bits []uint64
	// The collection is at latest or, if that commit failed, at previous.
	previous, latest fact.Token
}

func (c *createdLinks) begin(revision fact.Token) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seed, c.bits, c.previous, c.latest = maphash.MakeSeed(), make([]uint64, createdBits/64), revision, revision
}

// observe takes the revision that was read under the lock.
func (c *createdLinks) observe(revision fact.Token) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if revision != c.latest && revision != c.previous {
		c.bits = nil
	}
	c.previous = revision
}

// follow takes the revision that the store is about to commit.
func (c *createdLinks) follow(revision fact.Token) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.latest = revision
}

func (c *createdLinks) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bits = nil
}

func (c *createdLinks) add(id linkID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bits != nil {
		bit := maphash.Comparable(c.seed, id) % createdBits
		c.bits[bit/64] |= 1 << (bit % 64)
	}
}

func (c *createdLinks) lacks(id linkID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bits == nil {
		return false
	}
	bit := maphash.Comparable(c.seed, id) % createdBits
	return c.bits[bit/64]&(1<<(bit%64)) == 0
}

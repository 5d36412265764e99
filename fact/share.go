package fact

import (
	"maps"
	"slices"
)

// Share is what one extractor found in a passage, before any correction. A passage keeps its shares, so
// that the graph can tell who stated a fact, and so that no paid work is lost by pooling or correcting.
type Share struct {
	// By names the extractor. It is empty if the document has only one.
	By string `json:"by,omitempty"`
	// Claims is left out of a passage's only share if the passage has the same.
	Claims []Claim `json:"claims,omitempty"`
}

// ByEnrichers names the share of the enrichers. It comes last, and also holds what they were given.
const ByEnrichers = "enrichers"

// Stated returns the passage's shares, each with its claims. There is at least one.
func (p Passage) Stated() []Share {
	switch {
	case len(p.Shares) == 0:
		return []Share{{Claims: p.Claims}}
	case p.Shares[0].Claims == nil:
		return []Share{{By: p.Shares[0].By, Claims: p.Claims}}
	}
	return p.Shares
}

// Pool gives the passage the claims of all shares. Where two differ in a value, the first stands.
func (p *Passage) Pool(shares []Share) {
	shares = slices.DeleteFunc(slices.Clone(shares), func(s Share) bool { return len(s.Claims) == 0 })
	p.Claims, p.Shares = nil, nil
	if len(shares) == 1 {
		if p.Claims = shares[0].Claims; shares[0].By != "" {
			p.Shares = []Share{{By: shares[0].By}}
		}
		return
	}
	for _, share := range shares {
		p.Shares = append(p.Shares, share)
		for _, c := range share.Claims {
			if at, known := slices.BinarySearchFunc(p.Claims, c, CompareClaims); known {
				p.Claims[at] = p.Claims[at].with(c)
			} else {
				p.Claims = slices.Insert(p.Claims, at, c)
			}
		}
	}
}

// Overrule replaces the passage's claims with corrected ones, and keeps what was stated.
func (p *Passage) Overrule(corrected []Claim) { p.Shares, p.Claims = p.Stated(), corrected }

// Uncorrect takes back Overrule.
func (p *Passage) Uncorrect() {
	if len(p.Shares) > 0 && p.Shares[0].Claims != nil {
		p.Pool(p.Shares)
	}
}

// SameShares reports whether two passages have equal shares.
func (p Passage) SameShares(other Passage) bool {
	return slices.EqualFunc(p.Shares, other.Shares, func(a, b Share) bool {
		return a.By == b.By && slices.EqualFunc(a.Claims, b.Claims, Claim.Equal)
	})
}

// with returns the claim together with what another on the same entity adds to it.
func (c Claim) with(other Claim) Claim {
	c.Values, c.Links = c.Values.with(other.Values), slices.Clone(c.Links)
	for _, l := range other.Links {
		if at, known := slices.BinarySearchFunc(c.Links, l, CompareLinks); known {
			c.Links[at].Values = c.Links[at].Values.with(l.Values)
		} else {
			c.Links = slices.Insert(c.Links, at, l)
		}
	}
	return c
}

func (v Values) with(other Values) Values {
	if len(other) == 0 {
		return v
	}
	both := maps.Clone(other)
	maps.Copy(both, v)
	return both
}

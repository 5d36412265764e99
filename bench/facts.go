package main

import (
	"slices"
	"strings"
)

type entity struct{ kind, name string }

// String is how a paragraph mentions the entity.
func (e entity) String() string { return e.kind + ` "` + e.name + `"` }

type link struct {
	from entity
	kind string
	to   entity
}

type value struct {
	of   entity
	code string
}

type facts struct {
	entities []entity
	links    []link
	values   []value
}

// stated reads a paragraph. It shares no code with peers/extractor.py, so the audit checks that too.
func stated(paragraph string) facts {
	var f facts
	mention := func(kind, quoted string) entity {
		e := entity{kind, strings.Trim(quoted, `"`)}
		if !slices.Contains(f.entities, e) {
			f.entities = append(f.entities, e)
		}
		return e
	}
	for sentence := range strings.SplitSeq(paragraph, ".") {
		if !strings.HasSuffix(sentence, `"`) {
			continue
		}
		switch w := strings.Fields(sentence); {
		case len(w) != 5:
		case w[2] == "has":
			f.values = append(f.values, value{mention(w[0], w[1]), strings.Trim(w[4], `"`)})
		default:
			f.links = append(f.links, link{mention(w[0], w[1]), w[2], mention(w[3], w[4])})
		}
	}
	return f
}

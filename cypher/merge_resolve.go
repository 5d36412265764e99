package cypher

import (
	"strconv"

	"graphsync/fact"
)

// mergeScope turns variables into entities. Models reuse a variable and use one
// before declaring it, so a use means the latest declaration before it, or else
// the first after it.
type mergeScope struct {
	entities      []*fact.Entity
	first, latest map[string]*fact.Entity
	links         map[string]*mergeLink
}

func mergeResolve(parsed mergeClause) fact.Reply {
	scope := mergeScope{first: map[string]*fact.Entity{}, latest: map[string]*fact.Entity{}, links: map[string]*mergeLink{}}
	reply := fact.Reply{Dropped: parsed.dropped}
	for _, step := range parsed.steps {
		switch {
		case step.node != nil:
			scope.declare(step.node)
		case step.link != nil:
			scope.links[step.link.variable] = step.link
		case !scope.assign(step.set):
			reply.Dropped.Add(mergeUnknownTarget, 1)
		}
	}
	for _, entity := range scope.entities {
		reply.Entities = append(reply.Entities, *entity)
	}
	for _, step := range parsed.steps {
		if step.link == nil {
			continue
		}
		from, to := scope.entityOf(step.link.from), scope.entityOf(step.link.to)
		if from == nil || to == nil {
			reply.Dropped.Add(mergeUnknownEnd, 1)
			continue
		}
		reply.Relationships = append(reply.Relationships,
			fact.Relationship{From: from.ID, To: to.ID, Type: step.link.kind, Properties: step.link.properties})
	}
	return reply
}

func (s *mergeScope) declare(node *mergeNode) {
	node.entity = s.latest[node.variable]
	if node.label == "" && len(node.properties) == 0 {
		return
	}
	if node.entity == nil || !mergeRestates(node, node.entity) {
		node.entity = &fact.Entity{ID: strconv.Itoa(len(s.entities) + 1)}
		s.entities = append(s.entities, node.entity)
	}
	if node.label != "" {
		node.entity.Type = node.label
	}
	mergeCopy(&node.entity.Properties, node.properties, false)
	if node.variable == "" {
		return
	}
	delete(s.links, node.variable)
	if s.latest[node.variable] = node.entity; s.first[node.variable] == nil {
		s.first[node.variable] = node.entity
	}
}

// mergeRestates reports whether a second declaration of a variable is of the
// same thing: it contradicts nothing, and brings no name of its own.
func mergeRestates(node *mergeNode, entity *fact.Entity) bool {
	if node.label != "" && entity.Type != "" && node.label != entity.Type {
		return false
	}
	shared := false
	for name, value := range node.properties {
		if old, ok := entity.Properties[name]; ok && old != value {
			return false
		} else if ok {
			shared = true
		}
	}
	newName, _ := fact.Entity{Properties: node.properties}.NameUnder("")
	oldName, _ := entity.NameUnder("")
	return shared || newName == "" || oldName == ""
}

func (s *mergeScope) assign(set *mergeSet) bool {
	if link := s.links[set.variable]; link != nil {
		mergeCopy(&link.properties, set.properties, set.weak)
	} else if entity := s.latest[set.variable]; entity != nil {
		mergeCopy(&entity.Properties, set.properties, set.weak)
	} else {
		return false
	}
	return true
}

func (s *mergeScope) entityOf(node *mergeNode) *fact.Entity {
	if node.entity != nil {
		return node.entity
	}
	return s.first[node.variable]
}

func mergeCopy(into *fact.Values, values fact.Values, keepOld bool) {
	for name, value := range values {
		if *into == nil {
			*into = fact.Values{}
		}
		if !keepOld || (*into)[name] == "" {
			(*into)[name] = value
		}
	}
}

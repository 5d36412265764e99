package command

import (
	"maps"

	"graphsync/fact"
)

// enrichRequest has its lists and maps always, and no null, so that a short script
// can index it without checks.
type enrichRequest struct {
	fact.Input
	Entities      []entity       `json:"entities"`
	Relationships []relationship `json:"relationships"`
}

type entity struct {
	ID         string      `json:"id"`
	Type       string      `json:"type"`
	Name       string      `json:"name"`
	Properties fact.Values `json:"properties"`
}

type relationship struct {
	From       string      `json:"from"`
	To         string      `json:"to"`
	Type       string      `json:"type"`
	Properties fact.Values `json:"properties"`
}

func newEnrichRequest(passage fact.Input, facts fact.Reply) enrichRequest {
	request := enrichRequest{Input: passage, Entities: []entity{}, Relationships: []relationship{}}
	for _, e := range facts.Entities {
		name, _ := e.NameUnder("")
		request.Entities = append(request.Entities, entity{e.ID, e.Type, name, neverNil(e.Properties)})
	}
	for _, r := range facts.Relationships {
		request.Relationships = append(request.Relationships, relationship{r.From, r.To, r.Type, neverNil(r.Properties)})
	}
	return request
}

func neverNil(values fact.Values) fact.Values {
	out := fact.Values{}
	maps.Copy(out, values)
	return out
}

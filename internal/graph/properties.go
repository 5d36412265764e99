package graph

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
)

// Properties are someone else's, so they may be of any type that Neo4j stores.
// Their JSON form keeps the types.
type Properties map[string]any

// params is never nil, which the driver would send as null.
func (p Properties) params() Params {
	params := Params{}
	maps.Copy(params, p)
	return params
}

// typed holds one value, in the one field that fits its type.
type typed struct {
	String        *string          `json:"string,omitempty"`
	Integer       *int64           `json:"integer,omitempty"`
	Float         *string          `json:"float,omitempty"` // as text, since JSON has no NaN
	Boolean       *bool            `json:"boolean,omitempty"`
	Bytes         *[]byte          `json:"bytes,omitempty"`
	List          *[]typed         `json:"list,omitempty"`
	Date          *time.Time       `json:"date,omitempty"`
	Time          *time.Time       `json:"time,omitempty"`
	LocalTime     *time.Time       `json:"local_time,omitempty"`
	LocalDateTime *time.Time       `json:"local_datetime,omitempty"`
	DateTime      *time.Time       `json:"datetime,omitempty"`
	Zone          string           `json:"zone,omitempty"`
	Duration      *dbtype.Duration `json:"duration,omitempty"`
	Point2D       *dbtype.Point2D  `json:"point2d,omitempty"`
	Point3D       *dbtype.Point3D  `json:"point3d,omitempty"`
}

func typedOf(value any) typed {
	switch v := value.(type) {
	case int64:
		return typed{Integer: &v}
	case float64:
		return typed{Float: new(strconv.FormatFloat(v, 'g', -1, 64))}
	case bool:
		return typed{Boolean: &v}
	case []byte:
		return typed{Bytes: &v}
	case []any:
		list := make([]typed, len(v))
		for i, item := range v {
			list[i] = typedOf(item)
		}
		return typed{List: &list}
	case dbtype.Date:
		return typed{Date: new(v.Time())}
	case dbtype.Time:
		return typed{Time: new(v.Time())}
	case dbtype.LocalTime:
		return typed{LocalTime: wallClock(v.Time())}
	case dbtype.LocalDateTime:
		return typed{LocalDateTime: wallClock(v.Time())}
	case time.Time:
		return typed{DateTime: &v, Zone: v.Location().String()}
	case dbtype.Duration:
		return typed{Duration: &v}
	case dbtype.Point2D:
		return typed{Point2D: &v}
	case dbtype.Point3D:
		return typed{Point3D: &v}
	}
	return typed{String: new(fmt.Sprint(value))}
}

// wallClock drops this host's zone, which the driver gives to times that have none.
func wallClock(t time.Time) *time.Time {
	return new(time.Date(max(t.Year(), 1), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC))
}

func (t typed) value() any {
	switch {
	case t.Integer != nil:
		return *t.Integer
	case t.Float != nil:
		f, _ := strconv.ParseFloat(*t.Float, 64) // written by typedOf
		return f
	case t.Boolean != nil:
		return *t.Boolean
	case t.Bytes != nil:
		return *t.Bytes
	case t.List != nil:
		list := make([]any, len(*t.List))
		for i, item := range *t.List {
			list[i] = item.value()
		}
		return list
	case t.Duration != nil:
		return *t.Duration
	case t.Point2D != nil:
		return *t.Point2D
	case t.Point3D != nil:
		return *t.Point3D
	case t.String != nil:
		return *t.String
	}
	return t.temporal()
}

func (t typed) temporal() any {
	switch {
	case t.Date != nil:
		return dbtype.Date(*t.Date)
	case t.Time != nil:
		return dbtype.Time(*t.Time)
	case t.LocalTime != nil:
		return dbtype.LocalTime(*t.LocalTime)
	case t.LocalDateTime != nil:
		return dbtype.LocalDateTime(*t.LocalDateTime)
	case t.DateTime == nil:
		return nil
	}
	if zone, err := time.LoadLocation(t.Zone); err == nil {
		return t.DateTime.In(zone)
	}
	_, offset := t.DateTime.Zone()
	return t.DateTime.In(time.FixedZone("Offset", offset)) // the driver's name for a bare offset
}

// MarshalJSON writes each value with its type.
func (p Properties) MarshalJSON() ([]byte, error) {
	all := make(map[string]typed, len(p))
	for name, value := range p {
		all[name] = typedOf(value)
	}
	return json.Marshal(all)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (p *Properties) UnmarshalJSON(data []byte) error {
	var all map[string]typed
	err := json.Unmarshal(data, &all)
	*p = make(Properties, len(all))
	for name, value := range all {
		(*p)[name] = value.value()
	}
	return err
}

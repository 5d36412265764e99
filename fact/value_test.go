package fact

import (
	"encoding/json"
	"testing"
)

func TestValuesAreCanonicalAndSurviveTheGraph(t *testing.T) {
	for raw, want := range map[string]struct {
		value Value
		exact bool
	}{
		`"a\u0041<"`:              {`"aA<"`, true},
		`"é\n\u2028"`:             {`"é\n\u2028"`, true},
		`12`:                      {`12`, true},
		`1.50`:                    {`1.5`, true},
		`2e3`:                     {`2000.0`, true},
		`-0.0`:                    {`0.0`, true},
		`[1, 2.5]`:                {`[1.0,2.5]`, true},
		`[ "a" ]`:                 {`["a"]`, true},
		`true`:                    {`true`, true},
		`12345678901234567890123`: {`"12345678901234567890123"`, false},
		`1e999`:                   {`"1e999"`, false},
		`[1, "a"]`:                {`"[1,\"a\"]"`, false},
		`[null]`:                  {`"[null]"`, false},
		`{"b": 1, "a": 2}`:        {`"{\"a\":2,\"b\":1}"`, false},
		`null`:                    {``, false},
	} {
		value, exact := ParseValue([]byte(raw))
		if value != want.value || exact != want.exact {
			t.Errorf("%s gives %s, %v", raw, value, exact)
		}
		if back := ValueOf(value.Native()); back != value {
			t.Errorf("%s comes back from the driver as %s", value, back)
		}
		var stored Values
		data, err := json.Marshal(Values{"p": value})
		if err != nil || json.Unmarshal(data, &stored) != nil || stored["p"] != value {
			t.Errorf("%s comes back from JSON as %s, %v", value, stored["p"], err)
		}
	}
}

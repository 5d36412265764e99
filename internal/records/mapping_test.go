package records_test

import (
	"errors"
	"testing"

	"graphsync/internal/records"
)

func TestAFaultySettingIsNamed(t *testing.T) {
	for settings, key := range map[string]string{
		`[]`:                            "",
		`[{name: a}]`:                   "[0].label",
		`[{label: "${kind}", name: a}]`: "[0].label",
		`[{label: T}]`:                  "[0].name",
		`[{label: T, name: "${a"}]`:     "[0].name",
		`[{label: T, name: a, each: "teams[*]"}]`:               "[0].each",
		`[{label: T, name: a, relationship: R}]`:                "[0].relationship",
		`[{label: T, name: a, reverse: true}]`:                  "[0].reverse",
		`[{label: T, name: a, properties: {v: "${}"}}]`:         "[0].properties.v",
		`[{label: T, name: a, properties: {_v: a}}]`:            "[0].properties._v",
		`[{label: T, name: a, related: [{label: U, name: b}]}]`: "[0].related[0].relationship",
		`[{label: T, name: a}, {label: T, name: a, related: [{label: U, name: b, relationship: R}, {label: U, relationship: R}]}]`: "[1].related[1].name",
	} {
		_, err := records.New(mappingsOf(t, settings))
		if fault, ok := errors.AsType[*records.SettingError](err); !ok || fault.Key != key {
			t.Errorf("%s: got %v, want a fault in %q", settings, err, key)
		}
	}
}

func TestEachSettingChangesTheFingerprint(t *testing.T) {
	seen := map[string]string{}
	for _, related := range []string{
		`label: U, name: b, relationship: R`,
		`label: V, name: b, relationship: R`,
		`label: U, name: c, relationship: R`,
		`label: U, name: b, relationship: S`,
		`label: U, name: b, relationship: R, reverse: true`,
		`label: U, name: b, relationship: R, each: $.a`,
		`label: U, name: b, relationship: R, split: ";"`,
		`label: U, name: b, relationship: R, properties: {a: b}`,
		`label: U, name: b, relationship: R, properties: {a: c}`,
	} {
		fingerprint := extractors(t, `[{label: T, name: a, related: [{`+related+`}]}]`)[0].Fingerprint()
		if other, ok := seen[fingerprint]; ok {
			t.Errorf("{%s} has the fingerprint of {%s}", related, other)
		}
		seen[fingerprint] = related
	}
	both := extractors(t, byName, `[{each: "$[*]", label: T, name: "${name}"}]`)
	equal(t, "with the default spelt out", both[1].Fingerprint(), both[0].Fingerprint())
}

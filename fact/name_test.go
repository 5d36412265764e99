package fact

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestSpellingsOfOneNameAreOneEntity(t *testing.T) {
	v, _ := compile(Schema{})
	for plain, spellings := range map[string][]string{
		"Norvane Ltd": {
			`"Norvane Ltd"`, "**Norvane Ltd**", "*Norvane Ltd*", "***Norvane Ltd***", "_Norvane Ltd_", "__Norvane Ltd__", "`Norvane Ltd`",
			"“Norvane Ltd”", "‘Norvane Ltd’", "„Norvane Ltd“", "« Norvane Ltd »", "「Norvane Ltd」", `**"Norvane Ltd"**`, `"*Norvane Ltd*"`,
			"**Norvane** Ltd", "\ufeffNor\u00advane\u200b Ltd\u200e", "Nor\u200dvane Ltd", "\u202a\"Norvane Ltd\"\u202c",
		},
		"O'Brien":  {"'O'Brien'"},
		"ZX-41":    {"ZX\u201141", "ZX\u201041"},
		"__init__": {"`__init__`", "**__init__**"},
		"*args":    {"`*args`"},
		"C++":      {"**C++**"},
		"نامه":     {"نامه\u200c", "\u200fنامه"},
	} {
		for _, written := range append(spellings, plain) {
			if key, name := v.Name(written); key != Key(plain) || name != plain {
				t.Errorf("%q gives the key %q and the name %q", written, key, name)
			}
		}
	}
	// These keep their spelling, and share only the key.
	for plain, spellings := range map[string][]string{
		"o'brien": {"O’Brien", "OʼBrien", "O´Brien"}, "zx-41": {"ZX–41", "ZX−41"}, `ооо "ромашка"`: {"ООО «Ромашка»"}, "❤": {"❤\ufe0f"},
	} {
		for _, written := range spellings {
			if key, name := v.Name(written); key != plain || name != written {
				t.Errorf("%q gives the key %q and the name %q", written, key, name)
			}
		}
	}
}

func TestMarksThatBelongToANameStay(t *testing.T) {
	v, _ := compile(Schema{})
	for _, written := range []string{
		"__init__", "__FILE__", "_MY_HEADER_", "_id", "*args", "**kwargs", "*args, **kwargs", "**a, **b", "C++", "C#", "A*", "'Tis", "Guns 'n' Roses", "2**3**4",
		`"A" and "B"`, "'A' or 'B'", `12"`, "*.log*", "**/build/**", `""`, "***", "`", "~~old~~",
		"نامه\u200cای", "क्\u200dष", "👩\u200d🔬", "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
	} {
		if key, name := v.Name(written); key != strings.ToLower(written) || name != written {
			t.Errorf("%q gives the key %q and the name %q", written, key, name)
		}
	}
}

// A purge stores digests of loose words, which must be recognised for ever.
func TestLooseKeepsWhatKeyDrops(t *testing.T) {
	for _, text := range []string{"пʼять", "hawaiʻi", `"a"`, "a–b"} {
		if got := Loose(text); got != text {
			t.Errorf("Loose(%q) = %q", text, got)
		}
	}
}

func TestASecondValueForAPropertyIsCounted(t *testing.T) {
	v, _ := compile(Schema{})
	claims, dropped := v.Claims(Reply{Entities: []Entity{
		{ID: "1", Name: "Ada", Properties: Values{"born": Int(1985), "city": String("Oslo")}},
		{ID: "2", Name: "**Ada**", Properties: Values{"born": Int(1986), "city": String("Oslo")}},
	}})
	if len(claims) != 1 || claims[0].Values["born"] != Int(1985) || dropped[SecondValue] != 1 {
		t.Errorf("got %+v, and dropped %v", claims, dropped)
	}
}

func TestANamePropertyThatIsNotTheNameIsCounted(t *testing.T) {
	v, _ := compile(Schema{})
	claims, dropped := v.Claims(Reply{Entities: []Entity{
		{ID: "1", Type: PageLabel, Name: "docs/a.md", Key: "docs/a.md", Properties: Values{"name": String("Pumps")}},
		{ID: "2", Type: "Person", Name: "Ada", Properties: Values{"name": String("ada")}},
		{ID: "3", Type: "Person", Properties: Values{"name": String("Bo")}},
	}})
	if len(claims) != 3 || dropped["name property that differs from the name"] != 1 {
		t.Errorf("got %+v, and dropped %v", claims, dropped)
	}
}

func FuzzKey(f *testing.F) {
	for _, name := range []string{`**"Norvane" Ltd**`, "‘O’Brien’", "e\u200d\u0301 ™\u200d❤\ufe0f", "`__init__`", "نامه\u200cای"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		// Folding turns the two cases of Cherokee into each other.
		if !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return unicode.Is(unicode.Cherokee, r) }) {
			return
		}
		if key := Key(name); Key(key) != key {
			t.Errorf("%+q has the key %+q, whose key is %+q", name, key, Key(key))
		}
	})
}

func BenchmarkKey(b *testing.B) {
	for b.Loop() {
		Key("Norvane Pumps Ltd")
	}
}

package model_test

import (
	"net/http"
	"testing"

	"graphsync/fact"
	"graphsync/internal/model"
	"graphsync/internal/model/modeltest"
)

// FindKey only reads an address, so none of these hosts is contacted.
func TestWhichServersGetTheShellsKey(t *testing.T) {
	getenv := func(name string) string { return "value of " + name }
	for address, trusted := range map[string]bool{
		"https://api.openai.com/v1":                       true,
		"https://API.OpenAI.com:443/v1":                   true,
		"https://eu.api.openai.com/v1":                    true,
		"https://team.openai.azure.com":                   true,
		"https://team.openai.azure.us/openai/v1":          true,
		"https://team.cognitiveservices.azure.com":        true,
		"https://team.services.ai.azure.com/openai/v1":    true,
		"https://westeurope.api.cognitive.microsoft.com/": true,

		"http://api.openai.com/v1":                 false,
		"http://team.openai.azure.com":             false,
		"https://127.0.0.1:11434/v1":               false,
		"https://api.openai.com.example.org/v1":    false,
		"https://api.openai.com@example.org/v1":    false,
		"https://example.org/api.openai.com":       false,
		"https://example.org#.openai.azure.com":    false,
		"https://example.org?.openai.azure.com":    false,
		"https://api-openai.com/v1":                false,
		"https://api.notopenai.com/v1":             false,
		"https://api.opena\u0130.com/v1":           false,
		"https://team.notopenai.azure.com":         false,
		"https://[::1%25team.openai.azure.com]/v1": false,
		"https://team.azure-api.net/openai":        false,
		"https://team.eastus.cloudapp.azure.com":   false,
		"api.openai.com":                           false,
	} {
		var want model.Key
		if trusted {
			want = model.Key{Variable: "OPENAI_API_KEY", Secret: "value of OPENAI_API_KEY"}
		}
		if got := model.FindKey(address, "", getenv); got != want {
			t.Errorf("%s gets %+v", address, got)
		}
		if got := model.FindKey(address, "TEAM_KEY", getenv); got.Secret != "value of TEAM_KEY" {
			t.Errorf("%s gets %+v in place of the named key", address, got)
		}
	}
}

func TestAServerThatWantsAKeyIsAnsweredWithTheRemedy(t *testing.T) {
	for words, c := range map[string]struct {
		key      model.Key
		response response
	}{
		"401: no key was sent, because OPENAI_API_KEY goes only": {model.Key{}, response{Status: 401}},
		"403: no key was sent":                  {model.Key{}, response{Status: 403}},
		"400: no key was sent":                  {model.Key{}, modeltest.Error(400, "", "Missing Authorization header.")},
		"TEAM_KEY is not set":                   {model.Key{Variable: "TEAM_KEY"}, response{Status: 401}},
		"the key in TEAM_KEY was not accepted;": {model.Key{Variable: "TEAM_KEY", Secret: key}, response{Status: 401}},
	} {
		server, settings := scripted(t, always(c.response))
		settings.Key = c.key
		_, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage})
		wantError(t, err, fact.ErrRefused, words)
		wantError(t, err, fact.ErrRefused, "api_key_env")
		if sent := server.Chats()[0].HTTP.Header.Get("Authorization"); (sent != "") != (c.key.Secret != "") {
			t.Errorf("%s: the server got %q", words, sent)
		}
	}
}

func TestARedirectCarriesTheKeyNowhere(t *testing.T) {
	elsewhere := modeltest.New(t)
	for _, version := range []string{"", "2024-10-21"} {
		_, settings := scripted(t, always(response{Status: 307, Header: http.Header{"Location": {elsewhere.URL + "/chat/completions"}}}))
		settings.APIVersion = version
		_, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage})
		wantError(t, err, fact.ErrRefused, "redirects are not followed")
	}
	if n := elsewhere.Connections(); n != 0 {
		t.Errorf("the other server got %d connections", n)
	}
}

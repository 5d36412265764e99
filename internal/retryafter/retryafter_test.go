package retryafter

import (
	"net/http"
	"testing"
	"time"
)

func TestIn(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-1": 0, "NaN": 0, "1.5": 1500 * time.Millisecond, "99999999999999999999": 24 * time.Hour,
		"Mon, 01 Jan 2001 00:00:30 GMT": 30 * time.Second, "Sun, 31 Dec 2000 00:00:00 GMT": 0,
	} {
		if got := In(http.Header{"Retry-After": {value}, "Date": {"Mon, 01 Jan 2001 00:00:00 GMT"}}); got != want {
			t.Errorf("%q gives %s, want %s", value, got, want)
		}
	}
	if got := In(http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"20"}}); got != 20*time.Millisecond {
		t.Errorf("milliseconds give %s", got)
	}
}

package config

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
)

const durationForm = "a time with its unit, such as 500ms, 90s, 5m, 12h or 30d"

// ParseDuration is time.ParseDuration with days in front, as in 30d or 1d12h,
// and with no negative times.
func ParseDuration(text string) (time.Duration, error) {
	days, rest, ok := strings.Cut(text, "d")
	if !ok {
		days, rest = "0", text
	}
	// A day is read as an hour, and then scaled.
	hours, daysErr := time.ParseDuration(days + "h")
	d, restErr := time.ParseDuration(cmp.Or(rest, "0"))
	if text == "" || daysErr != nil || restErr != nil || strings.Trim(days, "0123456789.") != "" ||
		d < 0 || hours > (math.MaxInt64-d)/24 {
		return 0, fmt.Errorf("%.40q is not a duration: write %s", text, durationForm)
	}
	return 24*hours + d, nil
}

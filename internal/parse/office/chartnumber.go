package office

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// chartNumber applies only as much of a cell format as changes what a number
// means: a count of days becomes a date or a time, and a share a percentage.
func chartNumber(value float64, format string, from1904 bool) string {
	const (
		secondsPerDay = 24 * 60 * 60
		lastDay       = 2958465 // 31 December 9999
	)
	codes := formatCodes(format)
	if strings.Contains(codes, "%") {
		return plainNumber(100*value) + "%"
	}
	hasDate, hasTime := strings.ContainsAny(codes, "yd") || strings.Contains(codes, "mmm"), strings.Contains(codes, ":")
	if !hasDate && !hasTime || value < 0 || value > lastDay || math.IsNaN(value) {
		return plainNumber(value)
	}
	seconds := int64(math.Round(value * secondsPerDay))
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	switch at := time.Unix(epoch.Unix()+seconds, 0).UTC(); {
	case !hasDate:
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	case hasTime:
		return at.Format(time.DateTime)
	default:
		return at.Format(time.DateOnly)
	}
}

// formatCodes returns a format's first section without its literal text, colours and locale.
func formatCodes(format string) string {
	const longest = 255 // Excel's own limit
	var codes strings.Builder
	for rest := strings.ToLower(format[:min(len(format), longest)]); rest != "" && rest[0] != ';'; {
		first := rest[0]
		switch rest = rest[1:]; first {
		case '"':
			_, rest, _ = strings.Cut(rest, `"`)
		case '[':
			_, rest, _ = strings.Cut(rest, "]")
		case '\\', '_', '*':
			rest = rest[min(1, len(rest)):]
		default:
			codes.WriteByte(first)
		}
	}
	// LibreOffice saves the General format under this name in some languages.
	return strings.TrimPrefix(codes.String(), "standard")
}

// plainNumber keeps the 15 digits that Excel does, which hides binary rounding.
func plainNumber(value float64) string { return strconv.FormatFloat(value, 'g', 15, 64) }

package parse

import (
	"context"

	"graphsync/fact"
	"graphsync/internal/parse/xlsx"
)

// Sheets is xlsx.Sheets, with the time limit and the recovery from a crash that Parse has.
func Sheets(ctx context.Context, data []byte, hidden bool) ([]xlsx.Sheet, fact.Drops, error) {
	var sheets []xlsx.Sheet
	got := readInTime(ctx, func(ctx context.Context) (text fact.Text, err error) {
		sheets, text.Omitted, err = xlsx.Sheets(ctx, data, hidden)
		return text, err
	})
	if got.err != nil {
		return nil, nil, got.err
	}
	return sheets, got.text.Omitted, nil
}

package manifest

import (
	"encoding/json"
	"maps"
	"time"
)

// watchTokens is the note of what watches have spent, as tokens by the hour since 1970.
const watchTokens Note = "watch tokens"

// spending returns the hours that lie wholly or partly within the last day.
func (s *Store) spending(now time.Time) (map[int64]int, error) {
	note, err := s.Note(watchTokens)
	hours := map[int64]int{}
	_ = json.Unmarshal([]byte(note), &hours) // the note is empty until a token is spent
	maps.DeleteFunc(hours, func(hour int64, _ int) bool { return hour < hourOf(now)-24 })
	return hours, err
}

func hourOf(t time.Time) int64 { return t.Unix() / 3600 }

// WatchTokens returns what watches have spent within the last day.
func (s *Store) WatchTokens(now time.Time) (tokens int, _ error) {
	hours, err := s.spending(now)
	for _, n := range hours {
		tokens += n
	}
	return tokens, err
}

// AddWatchTokens counts a call. It must not be called concurrently.
func (s *Store) AddWatchTokens(tokens int, now time.Time) error {
	hours, err := s.spending(now)
	if err != nil {
		return err
	}
	hours[hourOf(now)] += tokens
	note, _ := json.Marshal(hours) // numbers always encode
	return s.SetNote(watchTokens, string(note))
}

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

const runOnceFrom = 100_000 // documents

// series is every run of one contender at one size: a column of the table.
type series struct {
	Contender string    `json:"contender"`
	Documents int       `json:"documents"`
	Runs      []outcome `json:"runs"`
}

func measure(ctx context.Context, o options) error {
	phases, err := findPhases(o.phases)
	if err != nil {
		return err
	}
	contenders := make([]contender, len(o.contenders))
	for i, name := range o.contenders {
		if contenders[i], err = findContender(ctx, name, o); err != nil {
			return err
		}
	}
	return withServer(ctx, o, func(uri string) error {
		db, err := connect(uri)
		if err != nil {
			return err
		}
		defer db.driver.Close(ctx)
		base := trial{db: db, uri: uri, timeout: o.timeout, search: o.search}
		if err := warmUp(ctx, base, contenders, phases, o.warmUp); err != nil {
			return err
		}
		var results []series
		for _, documents := range o.sizes {
			results = append(results, race(ctx, base, contenders, phases, documents, o.runs)...)
		}
		if o.json {
			err = json.NewEncoder(os.Stdout).Encode(results)
		} else {
			_, err = fmt.Print(table(results, phases))
		}
		return errors.Join(err, ctx.Err(), failures(results))
	})
}

// warmUp runs each contender once, untimed, for the server's compiler and the disk cache. The slow ones get a
// tenth of the corpus, which still sends each of their statements hundreds of times.
func warmUp(ctx context.Context, t trial, contenders []contender, phases []phase, documents int) error {
	if documents == 0 {
		return nil
	}
	progress("warming up")
	for _, c := range contenders {
		t.contender, t.documents = c, documents
		if c.slowLoad {
			t.documents = max(10, documents/10)
		}
		if out := t.run(ctx, phases); out.Error != "" {
			return fmt.Errorf("warm up %s: %s", c.name, out.Error)
		}
	}
	return nil
}

// race lets the contenders take turns, so that a drift in the machine's speed touches them all.
func race(ctx context.Context, t trial, contenders []contender, phases []phase, documents, runs int) []series {
	if documents >= runOnceFrom {
		runs = 1
	}
	results := make([]series, len(contenders))
	for run := range runs {
		for i, c := range contenders {
			results[i].Contender, results[i].Documents = c.name, documents
			if ctx.Err() == nil {
				progress(fmt.Sprintf("run %d of %d", run+1, runs))
				t.contender, t.documents = c, documents
				results[i].Runs = append(results[i].Runs, t.run(ctx, phases))
			}
		}
	}
	return results
}

func failures(results []series) error {
	var errs []error
	for _, s := range results {
		for _, run := range s.Runs {
			if run.Error != "" {
				errs = append(errs, fmt.Errorf("%s at %d documents: %s", s.Contender, s.Documents, run.Error))
			}
		}
	}
	return errors.Join(errs...)
}

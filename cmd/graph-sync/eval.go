package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"graphsync/internal/parse/decode"
	"graphsync/internal/render"
	"graphsync/sync"
)

const questionForm = `{"question": "…", "needs": [{"document": "docs/a.md", "words": "optional"}]}`

func (t *terminal) evalCommand() *cli.Command {
	return &cli.Command{
		Name: "eval", ArgsUsage: "QUESTIONS", Usage: "measure how often search finds the answers to your own questions",
		Description: "Each line of the file is one question:  " + questionForm,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "mode", Usage: "score only `MODE`: graph, keyword, vector or hybrid", DefaultText: "each that is set up"},
			hopsFlag(),
			&cli.IntFlag{Name: "limit", Value: 5, Usage: "count the first `N` hits"},
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if c.NArg() != 1 {
				return usagef("give one file, with a line for each question: %s", questionForm)
			}
			questions, err := readQuestions(c.Args().First())
			if err != nil {
				return usagef("%v", err)
			}
			result, err := engine.Eval(ctx, sync.EvalOptions{Questions: questions, Mode: sync.SearchMode(c.String("mode")), Limit: c.Int("limit"), Hops: c.Int("hops")})
			return show(t, result, err, t.renderEvaluation)
		}),
	}
}

func readQuestions(file string) (questions []sync.Question, _ error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	text, err := decode.Text(data, "")
	if err != nil {
		return nil, fmt.Errorf("%s is not in UTF-8: save it in that encoding", file)
	}
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		q, err := parseQuestion(line)
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w; write each question on one line, as %s", file, i+1, err, questionForm)
		}
		questions = append(questions, q)
	}
	return questions, nil
}

// parseQuestion allows a question other keys, such as its answer. In a need, one would be a mistyped "words".
func parseQuestion(line string) (sync.Question, error) {
	var written struct {
		Question string
		Needs    []map[string]string
	}
	if err := json.Unmarshal([]byte(line), &written); errors.As(err, new(*json.UnmarshalTypeError)) {
		return sync.Question{}, errors.New("it has another form")
	} else if err != nil {
		return sync.Question{}, fmt.Errorf("it is not JSON (%w)", err)
	}
	q := sync.Question{Question: written.Question}
	for _, need := range written.Needs {
		for key := range need {
			if key != "document" && key != "words" {
				return q, fmt.Errorf("a need has the unknown key %q", key)
			}
		}
		q.Needs = append(q.Needs, sync.Need{Document: need["document"], Words: need["words"]})
	}
	return q, q.Check()
}

func (t *terminal) renderEvaluation(e sync.Evaluation) {
	t.Say("%s, %s each", render.Plural(e.Questions, "question"), render.Plural(e.Limit, "hit"))
	t.Say("mode      recall  reciprocal rank  misses")
	for _, m := range e.Modes {
		t.Say("%-8s  %5.1f%%  %15.3f  %6d", m.Mode, 100*m.Recall, m.ReciprocalRank, len(m.Misses))
	}
	for _, m := range e.Modes {
		if len(m.Misses) > 0 {
			t.Say("")
			t.Say("missed in mode %s:", m.Mode)
		}
		render.List(t.Printer, m.Misses, len(m.Misses), render.Shown, func(miss sync.Miss) {
			t.Say("  %s", miss.Question.Question)
			for _, need := range miss.Needs {
				t.Say("    needs %s", strings.TrimSuffix(need.Document+": "+need.Words, ": "))
			}
			if len(miss.Found) > 0 {
				t.Say("    found %s", strings.Join(miss.Found, ", "))
			}
		})
	}
	t.SayNotices(e.Notices)
}

package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"time"

	"graphsync/internal/failpoint"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// mode holds the parts in which a preview, or a pass of a watch, differs from an ordinary run.
type mode struct {
	preview bool
	ledger  func(dir string) (*manifest.Store, error)
	target  func(failpoint.Hook) publish.Target
	// pays is false if the work is only estimated.
	pays bool
	// recoveries is how many damaged databases are made anew.
	recoveries int
	// idle is set for a pass of a watch. It reports whether the run may be left out of the log.
	idle func(Report, error) bool
}

// chooseMode picks the parts for a command. No stage asks which ones it was given.
func chooseMode(preview bool) mode {
	if preview {
		return mode{preview: true, ledger: manifest.Preview, target: publish.Preview}
	}
	return mode{ledger: manifest.Open, target: publish.Live, pays: true, recoveries: 2}
}

// openState is the state folder while a command holds its lock.
type openState struct {
	*resources
	mode    mode
	ledger  *manifest.Store
	binding manifest.Binding
	events  *result.Recorder
	// run is the command's id in the log.
	run int64
}

// withState runs a command with the state folder locked and open, and logs it. If a database
// there turns out to be damaged, it is recovered and the command begins again.
func (e *Engine) withState(ctx context.Context, operation string, m mode, command func(openState) error) (report Report, err error) {
	report.Version = result.Version
	run := manifest.Run{Command: cmp.Or(e.options.Command, operation), Who: whoami(), Started: e.options.Now()}
	err = e.withResources(func(r *resources) error {
		if r.recipe.ExtractorErr != nil {
			return r.recipe.ExtractorErr
		}
		lock, err := e.acquire(ctx, m, fmt.Sprintf("%q (%s, process %d, since %s)", run.Command, run.Who, os.Getpid(), run.Started.Format(time.DateTime)))
		if err != nil {
			return err
		}
		defer lock.Release()
		r.recipe.Budget.Renew()
		var notices []string
		for {
			report, err = e.attempt(ctx, operation, run, openState{resources: r, mode: m}, command)
			report.Notices = append(slices.Clip(notices), report.Notices...)
			damage, _ := errors.AsType[*manifest.Error](err)
			if damage == nil || !damage.Corrupt || len(notices) == m.recoveries {
				return err
			}
			recovery, err := damage.Recover()
			if err != nil {
				return err
			}
			notices = append(notices, fmt.Sprintf("%s was damaged, and was made anew from the %d rows that could be read: "+
				"the damaged file is kept as %s until you remove it", damage.Path, recovery.Rows, filepath.Base(recovery.Kept)))
			e.log.Error(notices[len(notices)-1]) // a quiet run prints no notices, and neither does one that fails
		}
	})
	return report, err
}

func (e *Engine) attempt(ctx context.Context, operation string, run manifest.Run, s openState, command func(openState) error) (report Report, err error) {
	s.events = result.NewRecorder(e.log, e.options.Progress, e.options.Now)
	if s.binding, err = manifest.ReadBinding(e.settings.State); err != nil {
		return s.events.Report(), err
	}
	if s.ledger, err = s.mode.ledger(e.settings.State); err != nil {
		return s.events.Report(), err
	}
	defer func() { err = cmp.Or(err, s.ledger.Close()) }()
	s.ledger.Failpoint = failpoint.From(ctx)
	log := e.history(s.ledger, s.binding)
	if s.run, err = log.Start(operation, run); err != nil {
		return s.events.Report(), err
	}
	if err = command(s); err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	report = s.events.Report()
	report.Run, report.Preview = s.run, s.mode.preview
	report.Work.TokensSpent += s.recipe.Budget.Spent()
	if s.mode.idle != nil && s.mode.idle(report, err) {
		if dropped, dropErr := s.ledger.DropRun(s.run); dropped {
			report.Run = 0
			return report, err
		} else if err == nil {
			err = dropErr
		}
	}
	return report, cmp.Or(err, log.Finish(operation, report, err, e.options.Now()))
}

// acquire takes the state folder's lock. It waits only for a pass of a watch, which no operator can foresee.
func (e *Engine) acquire(ctx context.Context, m mode, holder string) (*manifest.Lock, error) {
	const patience, askEvery = time.Minute, 10 * time.Millisecond
	for start, announced := time.Now(), false; ; time.Sleep(askEvery) {
		lock, err := manifest.Acquire(e.settings.State, holder)
		if !errors.As(err, new(*manifest.HeldError)) || m.idle != nil || time.Since(start) > patience || !manifest.HeldByWatch(e.settings.State) {
			return lock, err
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if !announced && time.Since(start) > time.Second {
			announced = true
			e.log.Info("waiting for the watch to end its pass", "limit", patience.String())
		}
	}
}

func whoami() string {
	name := fmt.Sprint("uid ", os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	host, _ := os.Hostname() // a run needs no host name
	return name + "@" + host
}

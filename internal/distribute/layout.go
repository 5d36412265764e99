// Package distribute has workers on other machines do a run's costly calls, through Temporal.
//
// A coordinator puts a batch of calls in the store as a task, and starts a workflow that has only the task's name.
// Temporal gives it to a worker that has the calls' skill, and notices if that worker dies. The worker stores each
// result under its checkpoint's key, and the coordinator moves it into the state folder. So the store is empty after a whole run.
package distribute

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/model"
	"graphsync/internal/prepare"
	"graphsync/internal/store"
)

// Settings are common to a coordinator and a worker.
type Settings struct {
	config.Distribute
	Getenv func(name string) string
	Log    *slog.Logger
}

func (s Settings) location() store.Location {
	return store.Location{Address: s.Store, Endpoint: s.Endpoint, Region: s.Region}
}

// The store has a presence at workers/QUEUE/WORKER, and a mailbox at work/COLLECTION/MAILBOX. Each of those names is a digest.

func workersOf(queue string) string { return "workers/" + fact.Fingerprint(queue) }

func mailboxesOf(collection string) string { return "work/" + fact.Fingerprint(collection) }

func randomName() string { return fact.Fingerprint(rand.Text()) }

// mailbox is the folder in the store through which one state folder deals with workers. It lasts until a run
// has ended with all of its tasks, or until a purge. One that was closed is never used again.
type mailbox string

// open is an empty object. Workers store nothing once it is gone.
func (m mailbox) open() string { return string(m) + "/open" }

// wanted is an empty object. A worker starts no more of a task's calls once it is gone.
func (m mailbox) wanted(task string) string { return m.allWanted() + "/" + task }

func (m mailbox) allWanted() string { return string(m) + "/wanted" }

// begun is an empty object that a worker stores before a task's first call. Temporal's own record would not
// do, since it counts a task as started that went to a worker which was already frozen.
func (m mailbox) begun(task string) string { return string(m) + "/begun/" + task }

func (m mailbox) task(id string) string { return string(m) + "/tasks/" + id }

func (m mailbox) report(task string) string { return string(m) + "/reports/" + task }

func (m mailbox) snapshot(task string, call int) string {
	return fmt.Sprintf("%s/snapshots/%s-%d", m, task, call)
}

// result holds a prepare.Result.
func (m mailbox) result(name string) string { return m.allResults() + "/" + name }

func (m mailbox) allResults() string { return string(m) + "/results" }

// parseTask takes apart the name of a task's object.
func parseTask(name string) (_ mailbox, id string, ok bool) {
	box, id, ok := strings.Cut(name, "/tasks/")
	return mailbox(box), id, ok && strings.HasPrefix(box, "work/") && strings.Trim(strings.ReplaceAll(box[len("work/"):], "/", "")+id, "0123456789abcdef") == ""
}

// task is calls of one skill. A worker makes them in order, and stops at the first that fails.
type task struct {
	Calls     []prepare.Call
	Allowance model.Allowance
}

// report is a worker's account of a task. Errors go here and not to Temporal, since they can quote a passage.
type report struct {
	Worker string
	// Done counts the calls that have a result. Failure, if it is set, is that of the next one.
	Done    int
	Failure *failure
	Usage   model.Usage
	// Took is the time of the calls alone.
	Took time.Duration
}

// failure is an error on its way from a worker. It still matches the sentinel that decides what becomes of the run.
type failure struct {
	Message string
	// Kind is 1 more than that error's place in sentinels, or 0 if there is none.
	Kind int
}

func sentinels() []error {
	return []error{prepare.ErrUnfit, fact.ErrRefused, fact.ErrBudget, fact.ErrUnavailable}
}

func newFailure(err error) *failure {
	return &failure{err.Error(), 1 + slices.IndexFunc(sentinels(), func(sentinel error) bool { return errors.Is(err, sentinel) })}
}

func (f *failure) Error() string { return f.Message }

func (f *failure) Is(target error) bool {
	return f.Kind > 0 && f.Kind == 1+slices.Index(sentinels(), target)
}

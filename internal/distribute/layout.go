// Package distribute has workers on other machines do a run's costly calls, through Temporal.
//
// A coordinator puts a batch of calls in the store as a task, and starts a workflow that has only the task's name.
// Temporal gives it to a worker that has the calls' skill, and notices if that worker dies. The worker stores each
// result under its checkpoint's key, and the coordinator moves it into the state folder. So the store is empty after a whole run.
package distribute

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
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

// The store has:
//
//	id                                   a random name, which tells it from other stores
//	workers/QUEUE/WORKER                 a presence
//	work/COLLECTION/MAILBOX/...          a mailbox
//
// No name holds anything but digests and random digits.
const idObject = "id"

func workersOf(queue string) string { return "workers/" + fact.Fingerprint(queue) }

func mailboxesOf(collection string) string { return "work/" + fact.Fingerprint(collection) }

func randomName() string { return fact.Fingerprint(rand.Text()) }

// identify returns the store's id, and gives a new store one.
func identify(ctx context.Context, s *store.Store) (string, error) {
	id, found, err := s.Get(ctx, idObject)
	if err == nil && !found {
		if err = s.Create(ctx, idObject, []byte(randomName())); err == nil {
			id, _, err = s.Get(ctx, idObject)
		}
	}
	return string(id), err
}

// mailbox is the folder in the store through which one state folder deals with workers. It lasts until a run
// has ended with all of its tasks, or until a purge. One that was closed is never used again.
type mailbox string

// open is an empty object. Workers store nothing once it is gone.
func (m mailbox) open() string { return string(m) + "/open" }

// wanted is an empty object. A worker starts no more of a task's calls once it is gone.
func (m mailbox) wanted(task string) string { return string(m) + "/wanted/" + task }

// begun is an empty object. Temporal also counts a task as started if it went to a worker that was already frozen or cut off.
func (m mailbox) begun(task string) string { return string(m) + "/begun/" + task }

func (m mailbox) task(id string) string { return string(m) + "/tasks/" + id }

func (m mailbox) report(task string) string { return string(m) + "/reports/" + task }

func (m mailbox) snapshot(task string, call int) string {
	return fmt.Sprintf("%s/snapshots/%s-%d", m, task, call)
}

// result holds a prepare.Result.
func (m mailbox) result(name string) string { return string(m) + "/results/" + name }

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
	// Sentinel is that error's text, or empty.
	Sentinel string
}

func newFailure(err error) *failure {
	for _, sentinel := range []error{prepare.ErrUnfit, fact.ErrRefused, fact.ErrBudget, fact.ErrUnavailable} {
		if errors.Is(err, sentinel) {
			return &failure{err.Error(), sentinel.Error()}
		}
	}
	return &failure{Message: err.Error()}
}

func (f *failure) Error() string { return f.Message }

func (f *failure) Is(target error) bool { return f.Sentinel != "" && target.Error() == f.Sentinel }

package distribute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"graphsync/fact"
	"graphsync/internal/prepare"
)

// protocol is part of every task queue's name. Raise it with any change to the workflow or to what the store
// holds. Processes of two releases then never meet, so no workflow is replayed by other code than began it.
const protocol = "1"

const workflowName, activityName = "graph-sync task", "graph-sync calls"

// longestTask ends a task that a worker never finishes. The OCR of a very long scan is the slowest.
const longestTask = 24 * time.Hour

// taskQueue has a queue for each skill, so that Temporal gives a worker only what it can make, from the store that it has.
func taskQueue(queue, storeID string, skill prepare.Skill) string {
	return fmt.Sprintf("%s/%s/%.16s", queue, skill.Stage, fact.Fingerprint(protocol, storeID, skill.Fingerprint))
}

// runTask is the workflow. It never retries: the coordinator must first count what a lost attempt may have spent.
func runTask(ctx workflow.Context, name string, heartbeat time.Duration) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: longestTask, HeartbeatTimeout: heartbeat, WaitForCancellation: true, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	return workflow.ExecuteActivity(ctx, activityName, name).Get(ctx, nil)
}

func workflowID(task string) string { return "graph-sync-" + task }

// connection is a client of Temporal.
type connection struct {
	client.Client
	address, namespace string
}

// dial takes TLS, an API key and whatever the settings leave out from Temporal's own variables and profiles.
func dial(ctx context.Context, s Settings, logger *slog.Logger) (connection, error) {
	options, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{EnvLookup: environment(s.Getenv)})
	if err != nil {
		return connection{}, fmt.Errorf("read Temporal's variables and profile: %w", err)
	}
	options.HostPort, options.Namespace = cmp.Or(s.Temporal, options.HostPort, client.DefaultHostPort), cmp.Or(s.Namespace, options.Namespace, client.DefaultNamespace)
	options.Logger, options.Identity = log.NewStructuredLogger(logger), processName()
	c := connection{address: options.HostPort, namespace: options.Namespace}
	if c.Client, err = client.DialContext(ctx, options); err != nil {
		return c, c.explain(err)
	}
	return c, nil
}

func (c connection) explain(err error) error {
	return fmt.Errorf("the Temporal server at %s: %w; check that it runs, distribute.temporal and distribute.namespace, and any TEMPORAL_TLS or TEMPORAL_API_KEY that it needs", c.address, err)
}

// environment is an envconfig.EnvLookup.
type environment func(name string) string

func (environment) Environ() []string { return os.Environ() }

func (getenv environment) LookupEnv(name string) (string, bool) {
	return getenv(name), getenv(name) != ""
}

func processName() string {
	host, _ := os.Hostname() // the process id alone must then do
	return fmt.Sprintf("%s:%d", host, os.Getpid())
}

// briefly bounds a request that is not worth waiting for, also in a run that was interrupted.
func briefly(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
}

// namespaceID tells this namespace from one of the same name on another server. It also shows that the server answers.
func (c connection) namespaceID(ctx context.Context) (string, error) {
	ctx, cancel := briefly(ctx)
	defer cancel()
	about, err := c.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: c.namespace})
	if err != nil {
		return "", c.explain(err)
	}
	return about.GetNamespaceInfo().GetId(), nil
}

// execute returns once a task's workflow has ended in any way, or ctx has. It outlasts an outage of Temporal that is shorter than patience.
func (c connection) execute(ctx context.Context, queue, id, name string, patience time.Duration) error {
	options := client.StartWorkflowOptions{
		ID: workflowID(id), TaskQueue: queue, WorkflowExecutionTimeout: longestTask, WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
	}
	for since := time.Now(); ; pause(ctx, patience/30) {
		_, err := c.ExecuteWorkflow(ctx, options, workflowName, name, patience)
		if err == nil {
			break
		}
		if ctx.Err() != nil || time.Since(since) > patience {
			return cmp.Or(context.Cause(ctx), c.explain(err))
		}
	}
	for ; ctx.Err() == nil; pause(ctx, patience/30) {
		err := c.GetWorkflow(ctx, options.ID, "").Get(ctx, nil)
		if err == nil || isGone(err) || errors.As(err, new(*temporal.WorkflowExecutionError)) {
			return nil // the store says what became of the calls
		}
	}
	return context.Cause(ctx)
}

func isGone(err error) bool { return errors.As(err, new(*serviceerror.NotFound)) }

// isStarted reports whether a worker is at work on a task.
func (c connection) isStarted(ctx context.Context, id string) (bool, error) {
	about, err := c.DescribeWorkflow(ctx, workflowID(id), "")
	if isGone(err) {
		return false, nil
	} else if err != nil {
		return false, c.explain(err)
	}
	for _, activity := range about.RawResponse.GetPendingActivities() {
		if activity.GetLastStartedTime() != nil {
			return true, nil
		}
	}
	return false, nil
}

// cancel asks the worker of a task to stop after the call that it is making.
func (c connection) cancel(ctx context.Context, id string) {
	ctx, cancel := briefly(ctx)
	defer cancel()
	_ = c.CancelWorkflow(ctx, workflowID(id), "") // the task is short, and ends by itself otherwise
}

// terminate reports whether a task's workflow is now closed.
func (c connection) terminate(ctx context.Context, id string) bool {
	ctx, cancel := briefly(ctx)
	defer cancel()
	err := c.TerminateWorkflow(ctx, workflowID(id), "", "its run has ended")
	return err == nil || isGone(err)
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}

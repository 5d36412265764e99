package graph

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
)

var (
	// ErrUnknownOutcome means that a COMMIT was sent and may or may not have
	// taken effect. Only reading under the lock can tell.
	ErrUnknownOutcome = errors.New("the outcome of a commit is unknown")
	// ErrTooLarge means that a transaction needs more memory than the
	// server gives it. Running it again will not help; a smaller one may.
	ErrTooLarge = errors.New("the transaction is too large for the server")
	// ErrConstraint means that a constraint of the database refuses a write.
	ErrConstraint = errors.New("a constraint refuses the write")
	// ErrNoCollection means that no refresh has made the collection.
	ErrNoCollection = errors.New("the graph has no such collection")
	// ErrUnavailable is a fault that may pass by itself, such as a server that is away.
	ErrUnavailable = errors.New("no answer for now")
)

// fault gives a driver error a kind that callers can branch on, without
// putting the kind's words into the message.
type fault struct {
	kind    error
	message string
}

func (f fault) Error() string { return f.message }
func (f fault) Unwrap() error { return f.kind }

// explain names the operation, the address and the remedy. The driver's own
// errors do not unwrap reliably, so none is passed on.
func (s *Store) explain(ctx context.Context, operation string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var kind error
	cause, remedy := err.Error(), ""
	var server *neo4j.Neo4jError
	switch {
	case errors.As(err, &server):
		cause = server.Msg
		kind, remedy = s.classify(server)
	case strings.Contains(cause, "x509") || strings.Contains(cause, "tls:"):
		remedy = "check the URI's scheme, and set neo4j.ca_file if the certificate is from a private authority"
	case neo4j.IsUsageError(err) && !s.closed.Load():
	default:
		kind, remedy = ErrUnavailable, "check that the server is running and that neo4j.uri or NEO4J_URI is right"
	}
	message := fmt.Sprintf("%s: Neo4j at %s: %s", operation, s.settings.URI, strings.TrimSuffix(cause, "."))
	if remedy != "" {
		message += "; " + remedy
	}
	return fault{kind, message}
}

func (s *Store) classify(server *neo4j.Neo4jError) (kind error, remedy string) { //nolint:revive,staticcheck // a kind, not a result
	switch code := server.Code; {
	case strings.Contains(code, "OutOfMemory"):
		return ErrTooLarge, "give the server a larger heap (for the local one, raise neo4j.heap and run: graph-sync db stop)"
	case strings.HasSuffix(code, "ConstraintValidationFailed"):
		return ErrConstraint, ""
	case strings.Contains(code, "TransactionTimedOut"):
		return nil, "raise neo4j.timeout, or end the transaction that holds the collection's lock"
	case strings.HasSuffix(code, ".Security.Forbidden"):
		return nil, fmt.Sprintf("give %q that right, or set NEO4J_USERNAME and NEO4J_PASSWORD to a user who has it", s.settings.Username)
	case strings.Contains(code, ".Security."):
		return nil, fmt.Sprintf("set NEO4J_PASSWORD to the password of %q, "+
			"or NEO4J_USERNAME to another user (on newer Aura instances, the instance's id)", s.settings.Username)
	case strings.HasSuffix(code, "DatabaseNotFound"):
		return nil, "set neo4j.database or NEO4J_DATABASE to the database's name (on newer Aura instances, the instance's id)"
	case strings.HasSuffix(code, "NotALeader"):
		return ErrUnavailable, "check that the cluster has a leader, and that the URI starts with neo4j:// or neo4j+s://, which finds it"
	case server.IsRetriable(), strings.HasSuffix(code, "EquivalentSchemaRuleAlreadyExists"):
		return ErrUnavailable, ""
	}
	return nil, ""
}

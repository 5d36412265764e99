package distribute

import (
	"context"
	"log/slog"

	"graphsync/internal/store"
)

// services are the store and the Temporal server, which a coordinator and its workers share.
type services struct {
	store   *store.Store
	storeID string
	server  connection
}

// open connects to both. Call release afterwards, even if it fails.
func (v *services) open(ctx context.Context, s Settings, temporalLog *slog.Logger) (err error) {
	if v.store, err = store.Open(s.location(), s.Getenv); err != nil {
		return err
	}
	if v.storeID, err = v.store.Attach(ctx, s.Timeout); err != nil {
		return err
	}
	v.server, err = dial(ctx, s, temporalLog)
	return err
}

// release closes the connections. The store's opens again if it is used.
func (v *services) release() {
	if v.server.Client != nil {
		v.server.Close()
	}
	if v.store != nil {
		_ = v.store.Close() // it only drops idle connections
	}
}

package publish

import (
	"context"
	"maps"

	"graphsync/internal/graph"
)

// withPublicURLs returns the collection's addresses, with this host's for its own sources.
func (c *Collection) withPublicURLs(stored map[string]string) map[string]string {
	urls := map[string]string{}
	maps.Copy(urls, stored)
	maps.Copy(urls, c.PublicURLs)
	maps.DeleteFunc(urls, func(_, url string) bool { return url == "" })
	return urls
}

// relist gives every passage today's terms, title and address, after an upgrade or a change of language or
// public_url. Each commit records how far it came, so any host goes on from there after a kill.
func (c *Collection) relist(ctx context.Context) error {
	begin := func(state *graph.State) {
		if urls := c.withPublicURLs(state.PublicURLs); !maps.Equal(urls, state.PublicURLs) {
			state.PublicURLs, state.Relisting, state.RelistedTo = urls, true, ""
		}
		state.BeginAnalysis()
	}
	wanted := c.state
	if begin(&wanted); !wanted.Relisting {
		return nil
	}
	defer c.Events.Phase("index")()
	if err := c.EnsureIndexes(ctx); err != nil {
		return err
	}
	if err := c.Update(ctx, begin); err != nil {
		return err
	}
	for done, more := 0, true; more; c.Events.Progress("indexing passages", done, 0) {
		more = false // a preview does not run the work
		count := 0
		err := c.write(ctx, func(tx *graph.Tx) (err error) {
			if tx.State.Relisting { // another host may have finished
				count, err = tx.RelistPage()
			}
			more = tx.State.Relisting
			return err
		})
		done += count
		if err != nil {
			return err
		}
	}
	return nil
}
